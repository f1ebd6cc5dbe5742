import { ACTIONS } from "./actions/all";
import { closingTick } from "./model/calendar";
import { diceFor } from "./model/dice";
import { inventTruth, type Truth } from "./model/truth";

export interface Step {
  action: string;
  tick: number;
  sawAt?: number;
}

/** All that is needed to play one again. It is plain data, and survives JSON. */
export interface History {
  seed: number;
  truth: Truth;
  steps: Step[];
  /** When the month is closed, for the whole installation. */
  closeAt?: number;
}

export function inventHistory(seed: number, without: string[] = []): History {
  const truth = inventTruth(diceFor(seed, "truth"));
  const placed = Object.entries(ACTIONS)
    .filter(([action]) => !without.includes(action))
    .flatMap(([action, { plan }]) => {
      const dice = diceFor(seed, action);
      return plan(dice, truth).map((args) => ({ step: { action, ...args }, place: dice.between(0, 999_999) }));
    });
  const steps = placed.sort((a, b) => a.step.tick - b.step.tick || a.place - b.place).map(({ step }) => step);
  return { seed, truth, steps, closeAt: closingTick(seed) };
}
