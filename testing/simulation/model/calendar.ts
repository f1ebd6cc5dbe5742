// Time moves in ticks of six hours. The worker runs after each, so the steps of one tick find the inbox unprocessed.
import { diceFor } from "./dice";

const HOUR_MS = 3_600_000;
const START = Date.parse("2027-01-29T03:00:00Z");

export const MONTH = { name: "2027-01", lastDay: "2027-01-31", end: "2027-02-01T00:00:00.000Z" };
export const RANGE = { from: "2027-01-28", to: "2027-02-10" };

export const TICKS = {
  monthHasEnded: 12,
  /** Nothing happens at the provider after this. */
  lastEvent: 15,
  /** Until here evidence comes as chance has it. */
  lastEvidence: 21,
  lastMending: 22,
  lastNotifications: 23,
  lastStatement: 24,
  lastFees: 25,
  /** People go on after all evidence is in, with what they saw and proposed before. */
  last: 28,
};

export const timeOf = (tick: number): Date => new Date(START + tick * 6 * HOUR_MS);
export const happenedAt = (tick: number): Date => new Date(timeOf(tick).getTime() - HOUR_MS);

/** Seeds in one block share an installation, and so the month's close. */
export const BLOCK = 50;

export function closingTick(seed: number): number | undefined {
  const block = Math.floor(seed / BLOCK);
  return block % 2 === 0 ? diceFor(block, "close").between(TICKS.monthHasEnded, TICKS.last) : undefined;
}
