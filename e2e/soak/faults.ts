import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { seededRandom, type Random } from "@/lib/providers/sampling/random";
import { shiftDatabaseClock } from "@/testing/clock";
import { until } from "@/tools/scratch/until";
import type { Member } from "./member";
import type { Receiver } from "./receiver";
import { PATIENCE, type Stage } from "./stage";
import { crowdOnePayment, readSlowly, stallBodies } from "./stalls/floods";
import { prepareTopUpWave } from "./stalls/top-up-wave";

/** A fault waits this long for its target to be in the middle of something. */
const AIM = { limitMs: 1500, everyMs: 2 };
/** Half of a worker's freezes outlast its leases and Postgres's patience with its transaction. */
const FREEZES_MS = { web: [500, 2000], worker: [1000, 11_000] } as const;

const CLOCK_SHIFTS_MS = [-HOUR_MS, 40 * DAY_MS, -400 * DAY_MS] as const;

type Wave = () => Promise<unknown>;

interface Fault {
  name: string;
  isBusy(): boolean;
  /** Ends when the target is back, or replaced. */
  strike(): unknown;
}

/** Every kind comes once in each round, in a seeded order. */
function round(stage: Stage, receiver: Receiver, random: Random, waves: Wave[]): (() => Promise<Fault>)[] {
  const on = (role: Member["role"], name: string, strike: (member: Member) => unknown) => async () => {
    const pair = random.shuffle(stage.members.filter((member) => member.role === role));
    await until(`a ${role} process to be up`, () => pair.some(({ isUp }) => isUp), PATIENCE);
    let target: Member | undefined;
    const isBusy = () => {
      const up = pair.filter(({ isUp }) => isUp);
      target = up.find((member) => member.workInFlight() > 0) ?? up[0];
      return target?.workInFlight() > 0;
    };
    return { name: `${role}: ${name}`, isBusy, strike: () => target && strike(target) };
  };
  const isBusy = () => stage.members.some((member) => member.isUp && member.workInFlight() > 0);
  const amid = (name: string, strike: () => unknown) => async () => ({ name, isBusy, strike });
  const roles = ["web", "worker"] as const;
  return random.shuffle([
    ...roles.map((role) => on(role, "SIGKILL", (member) => member.kill().then(() => member.start()))),
    ...roles.map((role) => on(role, "frozen", (member) => member.freeze(random.pick(FREEZES_MS[role])))),
    ...roles.map((role) => on(role, "database connections cut", (member) => member.relay.cut())),
    ...roles.map((role) => on(role, "database connections silenced", (member) => stage.silence([member]))),
    ...roles.map((role) => on(role, "frozen for good", (member) => stage.freezeForGood([member]))),
    amid("the database's clock jumps", () => shiftDatabaseClock(stage.scratch.sql, random.pick(CLOCK_SHIFTS_MS))),
    amid("slow reads", () => readSlowly(stage, 4)),
    amid("unfinished bodies", () => stallBodies(stage, 100)),
    amid("a crowded payment", () => crowdOnePayment(stage, 500)),
    amid("a wave of top-ups", () => waves.pop()?.()),
    on("web", "requests cut", (member) => member.cutRequests()),
    async () => ({
      name: "endpoint: replies cut",
      isBusy: () => receiver.inFlight.size > 0,
      strike: () => receiver.cut(),
    }),
    amid(POSTGRES, stage.crashPostgres),
  ]);
}

const POSTGRES = "Postgres: immediate shutdown";

export type FaultCounts = Record<string, { made: number; hit: number }>;

/** Makes `count` faults. `cue` lets the next stretch of traffic go, and ends at a seeded point within it. */
export async function makeFaults(
  stage: Stage,
  receiver: Receiver,
  { seed, count, cue }: { seed: string; count: number; cue(number: number, share: number): Promise<void> },
): Promise<FaultCounts> {
  const random = seededRandom(`${seed}:faults`);
  const shares = seededRandom(`${seed}:cues`);
  const plan: (() => Promise<Fault>)[] = [];
  const waves: Wave[] = [];
  while (plan.length < count) {
    plan.push(...round(stage, receiver, random, waves));
    waves.push(await prepareTopUpWave(stage, 30));
  }
  const counts: FaultCounts = {};
  const recoveries: Promise<unknown>[] = [];
  try {
    for (const [number, prepare] of plan.slice(0, count).entries()) {
      const { name, isBusy, strike } = await prepare();
      await cue(number, (20 + shares.below(40)) / 100);
      await until("work in flight", isBusy, AIM).catch(() => {});
      const tally = (counts[name] ??= { made: 0, hit: 0 });
      tally.made++;
      if (isBusy()) tally.hit++;
      const recovery = Promise.resolve(strike());
      recoveries.push(recovery.catch((error) => stage.findings.add("stuck", `After "${name}": ${error.message}`)));
      // The others overlap, but with Postgres down there is nothing to hit.
      if (name === POSTGRES) await recovery;
    }
  } finally {
    await Promise.all(recoveries);
  }
  return counts;
}
