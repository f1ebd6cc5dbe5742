// One fault at a time, in a form that never ends by itself, with a bystander who must not notice.
import { setTimeout as sleep } from "node:timers/promises";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { shiftDatabaseClock } from "@/testing/clock";
import { until } from "@/tools/scratch/until";
import type { Member } from "../member";
import { PROMISE_MS } from "../progress";
import type { Stage } from "../stage";
import { addBystander, type Errand } from "./bystander";
import { addWorkers, crowdOnePayment, readSlowly, stallBodies } from "./floods";
import { prepareTopUpWave } from "./top-up-wave";

type Figures = Record<string, number>;

interface Trial {
  /** Errands of the bystander's that this fault concerns. */
  exposes?: Errand[];
  /** It is no fault, and makes a backlog that everyone queues behind. */
  alone?: boolean;
  /** Sets the scene, and gives the strike. `size` is 1 for the fault as it was first met. */
  prepare(stage: Stage, size: number): (() => Promise<Figures>) | Promise<() => Promise<Figures>>;
}

/** Longer than a frozen process's locks last, so that a fault that is not ended shows. */
const AFTERMATH_MS = 14_000;
const BETWEEN_STRIKES_MS = 6000;
/** More than this many do not fit beside the rest on a small machine. */
const MAX_WORKERS = 28;

async function repeat(times: number, strike: () => Promise<number> | number): Promise<number> {
  let sum = await strike();
  for (let done = 1; done < times; done++) sum += await sleep(BETWEEN_STRIKES_MS).then(strike);
  return sum;
}

const frozen = (role: Member["role"]): Trial => ({
  // Whoever was sending to an endpoint keeps it until the lease ends.
  exposes: role === "worker" ? ["message"] : [],
  prepare: (stage, size) => async () => {
    const pair = stage.members.filter((member) => member.role === role);
    const midStatement = await repeat(size, async () => Number(await stage.freezeForGood(pair)));
    return { "processes frozen for good": size, "of them between the halves of a statement": midStatement };
  },
});

async function shiftClock(stage: Stage, ms: number, exceptions: number): Promise<void> {
  const { sql } = stage.scratch;
  await shiftDatabaseClock(sql, ms);
  const open = () => sql`select from exceptions where kind = 'clock_wrong' and status = 'open'`;
  await until(`${exceptions} exceptions about the clock`, async () => (await open()).length === exceptions, {
    limitMs: PROMISE_MS.concerned,
  });
}

export const TRIALS = {
  silence: {
    exposes: ["message"],
    prepare: (stage, size) => async () => ({
      "connections silenced": await repeat(size, () => stage.silence(stage.members)),
    }),
  },
  "frozen-worker": frozen("worker"),
  "frozen-web": frozen("web"),
  "top-ups": {
    prepare: (stage, size) => prepareTopUpWave(stage, 500 * size).then((start) => () => start({ timed: true })),
  },
  readers: { prepare: (stage, size) => () => readSlowly(stage, 12 * size) },
  crowd: { prepare: (stage, size) => () => crowdOnePayment(stage, 4000 * size) },
  "clock-back": {
    prepare: (stage, size) => () => shiftClock(stage, -size * HOUR_MS, 1).then(() => ({ "hours back": size })),
  },
  "clock-ahead": {
    prepare: (stage, size) => async () => {
      await shiftClock(stage, 40 * size * DAY_MS, 1);
      await sleep(BETWEEN_STRIKES_MS);
      await shiftClock(stage, 0, 0);
      return { "days ahead, and back": 40 * size };
    },
  },
  bodies: { prepare: (stage, size) => () => stallBodies(stage, 1000 * size) },
  workers: { alone: true, prepare: (stage, size) => () => addWorkers(stage, Math.min(14 * size, MAX_WORKERS)) },
} satisfies Record<string, Trial>;

export type TrialName = keyof typeof TRIALS;

/** `letTrafficFlow` starts the soak's ordinary traffic, which the fault then meets. */
export async function runTrial(stage: Stage, name: TrialName, size: number, letTrafficFlow: () => void) {
  const { prepare, exposes = [], alone }: Trial = TRIALS[name];
  const strike = await prepare(stage, size);
  if (alone) return strike();
  const bystander = await addBystander(stage);
  letTrafficFlow();
  await sleep(3000);
  void bystander.start(exposes);
  const figures = await strike().then(
    (found) => sleep(AFTERMATH_MS, found),
    (error) => stage.findings.add("stuck", error.message),
  );
  return { ...figures, ...(await bystander.stop()) };
}
