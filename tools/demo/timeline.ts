// The past, lived through quickly: the clock jumps from one appointment to the next.
import { walletDuties } from "@/lib/books/wallets/duties";
import { topUpDuties } from "@/lib/finance/charging/duties";
import { carryOutNext } from "@/lib/finance/reconciliation/execution/carry-out";
import { recheckGaps } from "@/lib/finance/reconciliation/gaps/recheck";
import { scheduleDailyRuns } from "@/lib/finance/reconciliation/runs/schedule";
import { makeCalls } from "@/lib/intake/calls/run";
import { processInbox } from "@/lib/intake/inbox/process";
import { receive } from "@/lib/intake/receiving/receive";
import { runBulkReplays } from "@/lib/intake/replays/run";
import type { Context } from "@/lib/kernel/context";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { announceExceptions } from "@/lib/oversight/teamwork/exception-messages";
import { outboxDuties } from "@/lib/registers/outbox/sending/duties";
import type { Courier, Odds, Post } from "@/tools/fake-providers/courier";

const ODDS: Odds = { dropped: 0.01, garbled: 0.002, unheard: 0.02 };
/** Long enough for an attempt and its first retries. */
const SENDING_MS = 5 * MINUTE_MS;
type Job = Duty["run"];
const jobsOf = (duties: Duty[]): Job[] => duties.map((duty) => duty.run);
const pullNext: Job = (ctx, signal) => carryOutNext(ctx, "pull", signal);
const readNext: Job = (ctx, signal) => carryOutNext(ctx, "file", signal);

export type Clock = ReturnType<typeof createClock>;
export type Timeline = ReturnType<typeof createTimeline>;

/** Only goes forward, by a millisecond at each reading so that ids keep their order, until it is released. */
export function createClock(start: Date) {
  let ms: number | undefined = start.getTime();
  return {
    now: () => (ms === undefined ? new Date() : new Date(ms++)),
    /** The simulated APIs need no pacing. */
    pause: () => Promise.resolve(undefined),
    moveTo: (time: Date) => {
      ms = Math.max(ms ?? 0, time.getTime());
    },
    release: () => {
      ms = undefined;
    },
  };
}

export function createTimeline(ctx: Context, clock: Clock, courier: Courier, signal: AbortSignal) {
  const appointments: { at: Date; run: () => unknown }[] = [];

  const post: Post = async (slug, { headers, body }, at) => {
    clock.moveTo(at);
    return (await receive(ctx, slug, headers, body)).status < 300;
  };

  async function inTurn(...jobs: Job[]): Promise<void> {
    for (const job of jobs) while (await job(ctx, signal)) signal.throwIfAborted();
  }

  /** Delivers what the providers have to send, and does the work that cannot wait for the night. */
  async function settle(): Promise<void> {
    const until = later(ctx.now(), SENDING_MS);
    while ((await courier.send(post, ODDS, ctx.now(), until)) > 0);
    await inTurn(...jobsOf(topUpDuties), processInbox, makeCalls, processInbox);
    await inTurn(announceExceptions, ...jobsOf(outboxDuties));
  }

  /** A night's work. Watches, roll-ups and verification are left to the worker of the present. */
  async function reconcile(): Promise<void> {
    await scheduleDailyRuns(ctx);
    await Promise.all([inTurn(pullNext), inTurn(pullNext), inTurn(readNext), inTurn(...jobsOf(walletDuties))]);
    await inTurn(processInbox, recheckGaps);
  }

  /** A bulk replay waits for the inbox, so the two take turns. */
  async function replay(): Promise<void> {
    while (await runBulkReplays(ctx)) await inTurn(processInbox);
  }

  return {
    settle,
    reconcile,
    replay,
    at: (at: Date, run: () => unknown): void => void appointments.push({ at, run }),
    wait: (ms: number) => clock.moveTo(later(ctx.now(), ms)),

    /** Keeps the appointments before `end`, with those that they make. */
    async play(end: Date): Promise<void> {
      for (;;) {
        signal.throwIfAborted();
        const next = appointments.sort((a, b) => a.at.getTime() - b.at.getTime()).shift();
        if (!next || next.at >= end) return;
        clock.moveTo(next.at);
        await next.run();
      }
    },
  };
}
