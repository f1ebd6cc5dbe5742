import { hash } from "node:crypto";

export interface Dice {
  /** Both ends are included. */
  between(least: number, most: number): number;
  chance(probability: number): boolean;
  pick<T>(items: readonly T[]): T | undefined;
  /** Calls `make` from `least` to `most` times, counting from 1. */
  several<T>(least: number, most: number, make: (number: number) => T): T[];
  /** Calls `make` so many times on average. */
  about<T>(mean: number, make: () => T): T[];
}

/** Each part of a history has dice of its own, so that a new action leaves the other steps of a seed as they were. */
export function diceFor(seed: number, part: string): Dice {
  let draws = 0;
  const fraction = () => parseInt(hash("sha256", `${seed} ${part} ${draws++}`).slice(0, 12), 16) / 16 ** 12;
  const between = (least: number, most: number) => least + Math.floor(fraction() * (most - least + 1));
  return {
    between,
    chance: (probability) => fraction() < probability,
    pick: (items) => items[between(0, items.length - 1)],
    about: (mean, make) => Array.from({ length: Math.floor(fraction() * 2 * mean + fraction()) }, make),
    several: (least, most, make) => Array.from({ length: between(least, most) }, (_, index) => make(index + 1)),
  };
}
