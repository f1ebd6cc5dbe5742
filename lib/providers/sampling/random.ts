import { hash } from "node:crypto";

export interface Random {
  /** A whole number from 0 up to, but not including, `limit`. */
  below(limit: number): number;
  chance(probability: number): boolean;
  pick<T>(items: readonly [T, ...T[]]): T;
  /** At most 64 digits. */
  hex: (chars: number) => string;
  shuffle<T>(items: readonly T[]): T[];
}

/** The same seed gives the same sequence. */
export function seededRandom(seed: string | number): Random {
  let draws = 0;
  const hex = (chars: number) => hash("sha256", `${seed}:${draws++}`).slice(0, chars);
  const fraction = () => parseInt(hex(12), 16) / 16 ** 12;
  const below = (limit: number) => Math.floor(fraction() * limit);
  return {
    below,
    hex,
    chance: (probability) => fraction() < probability,
    pick: (items) => items[below(items.length)] ?? items[0],
    shuffle: (items) =>
      items
        .map((item) => ({ item, place: fraction() }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}
