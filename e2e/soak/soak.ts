import { setTimeout as sleep } from "node:timers/promises";
import { WALLET_MESSAGES } from "@/lib/books/wallets/locked/messages";
import { errorMessage } from "@/lib/kernel/log";
import { serveOnLoopback } from "@/tools/scratch/loopback";
import { until } from "@/tools/scratch/until";
import { addCustomers } from "./customers";
import { makeFaults, type FaultCounts } from "./faults";
import type { GuardName } from "./guards";
import { judgeBooks, judgeDates, judgeNotifications, judgePayments, judgeWallets } from "./judge";
import { judgeProgress, PROMISE_MS } from "./progress";
import { Provider, SHOP } from "./provider";
import { Receiver } from "./receiver";
import { Staff } from "./staff";
import { PATIENCE, setStage, type Defer, type Stage } from "./stage";
import { runTrial, type TrialName } from "./stalls/trials";

export interface SoakOptions {
  seed: string;
  notifications: number;
  faults: number;
  pgbouncer?: boolean;
  without?: GuardName;
  /** One fault in place of the mix, at this many times its usual size. */
  trial?: TrialName;
  size?: number;
  onProgress?(line: string): void;
}

export const SHORT_RUN = { seed: "1", notifications: 15_000, faults: 18 };

/** A trial's ordinary traffic comes in bursts, so that batches of every size meet the fault. */
const BURST = { notifications: 300, everyMs: 2000 };
export const trialNotifications = (size: number): number => 3000 + 1000 * size;

const PROVIDER_LANES = 128;
const DEBIT_LANES = 64;
const NOTIFICATIONS_PER_DEBIT = 10;
const STAFF_PAUSE_MS = 2000;
/** Traffic waits for the workers beyond this, so that faults meet both until the end. */
const MAX_BACKLOG = 50_000;
/** Before one fault in this many it waits for nearly all, since bulk work moves only when live traffic leaves room. */
const LULL = { every: 10, backlog: 100 };

/** What is still to be done, in each queue. */
async function workLeft({ scratch }: Stage) {
  const [left] = await scratch.sql`
    select (select count(*)::int from notifications where due_at is not null and state <> 'waiting') as inbox,
      (select count(*)::int from backlog) as outbox,
      (select count(*)::int from wallets where open_top_up_key is not null) as top_ups,
      (select count(*)::int from bulk_replays where status = 'running') as replays,
      (select count(*)::int from gaps where applied_at is not null and notification_id is null) as gaps`;
  return left;
}

async function settle(stage: Stage, staff: Staff, onProgress: SoakOptions["onProgress"]): Promise<void> {
  for (let left = ""; !/^\D*(0\D*)+$/.test(left);) {
    const before = left;
    const changed = async () => {
      await staff.recoverMessages();
      return (left = JSON.stringify(await workLeft(stage))) !== before;
    };
    await until(`progress on ${before}`, changed, { ...PATIENCE, everyMs: 500 });
    onProgress?.(`settling: ${left}`);
    await sleep(250);
  }
}

async function play(options: SoakOptions, defer: Defer) {
  const { seed, notifications, onProgress } = options;
  const [began, beganAt] = [performance.now(), new Date()];
  const stage = await setStage(options, defer);
  const provider = new Provider(seed, notifications);
  const receiver = new Receiver(seed, provider.status.length, stage.findings);
  const [records, app] = await Promise.all([provider.api.listener, receiver.listener].map(serveOnLoopback));
  for (const server of [records, app]) defer(server.close);
  const api = stage.api();
  const access = { baseUrl: records.url, key: "sample-key", pointId: "5a3c90de" };
  await api.post("/sources", { slug: SHOP, provider: "paymentic", mode: "live", secret: provider.secret, api: access });
  const endpointIds = [];
  for (const filter of [{ source: SHOP }, { types: Object.keys(WALLET_MESSAGES) }])
    endpointIds.push((await api.post("/endpoints", { url: app.url, mode: "live", ...filter })).id);
  const customers = await addCustomers(stage, seed, defer);
  const staff = new Staff(seed, stage, provider, endpointIds);

  let [allowed, flowing] = [0, true];
  const fail = (error: unknown) => {
    flowing = false;
    stage.findings.add("stuck", errorMessage(error));
  };
  const inLanes = (count: number, work: () => Promise<unknown>) =>
    Promise.all(
      Array.from({ length: count }, async () => {
        while (flowing && (await work().catch(fail)) !== "done");
      }),
    );
  const paying = inLanes(PROVIDER_LANES, async () => {
    if (provider.sent >= allowed) return sleep(20);
    const next = provider.next();
    if (!next) return "done";
    await stage.insist(next.request);
    return next.onAcknowledged();
  });
  const spending = inLanes(DEBIT_LANES, async () => {
    const due = customers.debits * NOTIFICATIONS_PER_DEBIT;
    if (due >= notifications) return "done";
    return due < provider.sent ? customers.debit() : sleep(50);
  });
  const others = [
    inLanes(1, customers.notifyCharge),
    inLanes(1, () => staff.replay().then(() => sleep(STAFF_PAUSE_MS))),
    inLanes(1, () => staff.recoverMessages().then(() => sleep(STAFF_PAUSE_MS))),
    // Each reconciliation reads the whole backlog, so a long run spaces them out.
    inLanes(1, () => staff.reconcile().then(() => sleep(Math.max(STAFF_PAUSE_MS, notifications / 100)))),
  ];

  const stretch = notifications / (options.faults + 1);
  async function cue(number: number, share: number): Promise<void> {
    const most = (number + 1) % LULL.every === 0 ? LULL.backlog : MAX_BACKLOG;
    const caughtUp = () =>
      workLeft(stage).then(
        (left) => left.inbox < most && left,
        () => false,
      );
    const left = await until("the workers to catch up", caughtUp, { ...PATIENCE, everyMs: 500 });
    onProgress?.(`fault ${number + 1}: ${provider.sent} sent, left ${JSON.stringify(left)}`);
    allowed = (number + 1) * stretch;
    await until("traffic to flow", () => provider.sent >= (number + share) * stretch, { ...PATIENCE, everyMs: 5 });
  }
  async function finish(): Promise<void> {
    allowed = Infinity;
    onProgress?.("the last traffic");
    await Promise.all([paying, spending]);
    flowing = false;
    await Promise.all(others);
    onProgress?.("the last reconciliations");
    // The one under way may have begun before the last payment was listed.
    for (const which of ["a", "the last"])
      await until(`${which} reconciliation`, () => staff.reconcile(), { ...PATIENCE, everyMs: 250 });
    await settle(stage, staff, onProgress);
  }
  // Once a removed guard has shown as a stall, the rest would only wait for that to end.
  const isCutShort = Boolean(options.trial && options.without);
  let faults: FaultCounts = {};
  let measured: Record<string, number> = {};
  const progress = judgeProgress(stage);
  defer(progress.stop);
  function inBursts(): void {
    const bursts = setInterval(() => {
      allowed += BURST.notifications;
    }, BURST.everyMs);
    defer(() => clearInterval(bursts));
  }
  try {
    if (options.trial) measured = await runTrial(stage, options.trial, options.size ?? 1, inBursts);
    else faults = await makeFaults(stage, receiver, { seed, count: options.faults, cue });
    if (isCutShort) await until("a stall", () => stage.findings.byKind.stalled, { limitMs: PROMISE_MS.concerned });
    else await finish();
  } catch (error) {
    fail(error);
  }
  flowing = false;
  const seconds = Math.round((performance.now() - began) / 1000);

  Object.assign(measured, await progress.stop());
  await Promise.all(stage.members.map((member) => member.dismiss()));
  await stage.endFaults();
  onProgress?.("judging");
  if (!isCutShort) {
    await judgeNotifications(stage, provider);
    await judgePayments(stage, provider, receiver);
    await judgeWallets(stage, customers, receiver);
    await judgeDates(stage, beganAt);
    await judgeBooks(stage);
  }
  const [{ crashed }] = await stage.scratch
    .sql`select count(*)::int as crashed from attempts where outcome = 'crashed'`;
  const traffic = {
    notifications: provider.sent,
    "repeats of them": provider.repeats,
    payments: provider.payments,
    "payments that only reconciliation found": provider.neverNotified,
    debits: customers.debits,
    "top-ups": customers.charges.length,
    messages: receiver.messages,
    replays: staff.replayed,
    reconciliations: staff.reconciliations,
  };
  const recovered = {
    "requests sent again": stage.resent,
    "attempts taken over from a worker": crashed as number,
    "messages sent again": receiver.repeats,
  };
  return { seconds, traffic, faults, recovered, measured, findings: stage.findings.byKind, log: stage.scratch.log() };
}

export type SoakResult = Awaited<ReturnType<typeof play>>;

/** The seed fixes the traffic and the kinds and order of the faults; the machine decides how they interleave. */
export async function soak(options: SoakOptions, signal?: AbortSignal): Promise<SoakResult> {
  const cleanUps: (() => unknown)[] = [];
  const interrupted = new Promise<never>((_, reject) => signal?.addEventListener("abort", () => reject(signal.reason)));
  try {
    return await Promise.race([play(options, (cleanUp) => cleanUps.push(cleanUp)), interrupted]);
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
