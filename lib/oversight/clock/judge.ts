// Whether the database's clock can be believed. All times are in milliseconds.
import { DAY_MS, MINUTE_MS } from "@/lib/kernel/durations";

/** Clocks that are closer than this agree. */
export const TOLERANCE_MS = MINUTE_MS;
/** A paused virtual machine's clocks leap ahead together, and its uptime does not. Up to this far, that is believed. */
const LONGEST_SLEEP_MS = DAY_MS;

export interface Readings {
  database: number;
  /** What has been added to it so far. */
  correction: number;
  /** The latest time that any process has vouched for. */
  seen: number | null;
  /** Where this process's own clock has got to. Absent if that has not been set under this correction. */
  steady?: number;
  machine: number;
  /** How long this machine has slept since `steady` was set, which stands still meanwhile. */
  slept?: number;
}

export const agree = (a: number, b: number): boolean => Math.abs(a - b) <= TOLERANCE_MS;

/** A process that starts cannot know how long nothing ran. It takes the earliest reading that is not in the past. */
function onStarting({ database, correction, seen, machine }: Readings): number {
  if (seen === null) return 0;
  // By this machine's clock others were running a moment ago, and have not noticed the jump yet.
  const lead = Math.min(...[database, database + correction].map((time) => Math.abs(time - seen)));
  if (agree(machine, seen) && lead > LONGEST_SLEEP_MS) return machine - database;
  if (correction > 0 && database >= seen) return 0;
  if (database + correction >= seen - TOLERANCE_MS) return correction;
  return database >= seen - TOLERANCE_MS ? 0 : seen - database;
}

/** What must be added to the database's clock from now on. */
export function correctionFor(readings: Readings): number {
  const { database, correction, seen, steady, machine, slept = 0 } = readings;
  if (steady === undefined) return onStarting(readings);
  const expected = Math.max(steady, seen ?? steady);
  // Uptime only bears a leap out. By itself it moves no time.
  const isExpected = (time: number) => agree(time, expected) || agree(time, Math.max(steady + slept, expected));
  if (isExpected(database)) return 0;
  if (isExpected(database + correction)) return correction;
  const mayHaveSlept = correction === 0 && database > expected && database - expected <= LONGEST_SLEEP_MS;
  return mayHaveSlept && agree(database, machine) ? 0 : expected - database;
}
