import { seededRandom, type Random } from "@/lib/oversight/samples/random";
import { until } from "@/tools/scratch/until";
import type { Member } from "./member";
import type { Receiver } from "./receiver";
import { PATIENCE, type Stage } from "./stage";

/** A fault waits this long for its target to be in the middle of something. */
const AIM = { limitMs: 1500, everyMs: 2 };
/** Half of a worker's freezes outlast its leases and Postgres's patience with its transaction. */
const FREEZES_MS = { web: [500, 2000], worker: [1000, 11_000] } as const;

interface Fault {
  name: string;
  isBusy(): boolean;
  /** Ends when the target is back. */
  strike(): unknown;
}

/** Every kind comes once in each round, in a seeded order. */
function round(stage: Stage, receiver: Receiver, random: Random): (() => Promise<Fault>)[] {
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
  const roles = ["web", "worker"] as const;
  return random.shuffle([
    ...roles.map((role) => on(role, "SIGKILL", (member) => member.kill().then(() => member.start()))),
    ...roles.map((role) => on(role, "frozen", (member) => member.freeze(random.pick(FREEZES_MS[role])))),
    ...roles.map((role) => on(role, "database connections cut", (member) => member.relay.cut())),
    on("web", "requests cut", (member) => member.cutRequests()),
    async () => ({
      name: "endpoint: replies cut",
      isBusy: () => receiver.inFlight.size > 0,
      strike: () => receiver.cut(),
    }),
    async () => ({
      name: POSTGRES,
      isBusy: () => stage.members.some((member) => member.isUp && member.workInFlight() > 0),
      strike: stage.crashPostgres,
    }),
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
  while (plan.length < count) plan.push(...round(stage, receiver, random));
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
