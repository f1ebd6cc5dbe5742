import { setMaxListeners } from "node:events";
import { Bell } from "@/lib/kernel/bell";
import type { Context } from "@/lib/kernel/context";
import { MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { wakeUps, type Duty } from "@/lib/kernel/duty";
import { DUTIES } from "./duties";
import { Lookout } from "./lookout";

/** However rare a duty is, it is tried again this soon after it failed. */
const MAX_PAUSE_AFTER_FAILURE_MS = 10 * SECOND_MS;
/** Also the longest that work could wait if a duty's condition overlooked it. */
export const LONGEST_REST_MS = 5 * MINUTE_MS;
const QUIET_BESIDE_INTAKE_MS = 1.25 * SECOND_MS;
/** Short enough to see a frozen session twice by the time that it is to be ended. */
const QUIET_WATCH_MS = 4 * SECOND_MS;

const workerDuties = () => DUTIES.filter((duty) => !duty.watches);

async function runOnce(ctx: Context, duty: Duty, signal: AbortSignal): Promise<"more" | "done" | "failed"> {
  try {
    return (await duty.run(ctx, signal)) ? "more" : "done";
  } catch (error) {
    ctx.log.error({ err: error, duty: duty.name }, "a duty failed, and will be tried again");
    return "failed";
  }
}

async function keepRunning(ctx: Context, duty: Duty, lookout: Lookout, signal: AbortSignal): Promise<void> {
  const bell = new Bell();
  wakeUps(ctx).on(duty.name, bell.ring);
  signal.addEventListener("abort", bell.ring);
  const rest = async (limitMs: number) => {
    const endRest = lookout.rest(duty, bell.ring);
    await bell.sleep(limitMs);
    endRest();
  };
  // The first answer is always news, so a run before it would have to be made again.
  await rest(duty.everyMs);
  while (!signal.aborted) {
    const changesBefore = lookout.changes;
    const result = await runOnce(ctx, duty, signal);
    if (result === "more") continue;
    const wasWoken = await bell.sleep(
      Math.min(duty.everyMs, result === "failed" ? MAX_PAUSE_AFTER_FAILURE_MS : Infinity),
    );
    if (wasWoken || result === "failed" || !duty.rests || lookout.changes !== changesBefore) continue;
    await rest(Math.max(0, (duty.rests.atMostMs ?? LONGEST_REST_MS) - duty.everyMs));
  }
  wakeUps(ctx).off(duty.name, bell.ring);
}

export interface Running {
  /** Waits for the work in hand. */
  stop(): Promise<void>;
}

/** Unless `quietMs` says otherwise, the lookout asks as often as the most frequent duty would. */
export function startDuties(ctx: Context, duties: Duty[], quietMs?: number): Running {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const lookout = new Lookout(ctx);
  const alertMs = Math.min(...duties.map(({ everyMs }) => everyMs));
  const loops = [
    lookout.keepLooking({ alertMs, quietMs: quietMs ?? alertMs }, stopping.signal),
    ...duties.map((duty) => keepRunning(ctx, duty, lookout, stopping.signal)),
  ];
  return {
    async stop() {
      stopping.abort();
      await Promise.all(loops);
    },
  };
}

/** A worker that its own process's intake wakes need not ask so often. */
export const startWorker = (ctx: Context, { besideIntake = false } = {}): Running =>
  startDuties(ctx, workerDuties(), besideIntake ? QUIET_BESIDE_INTAKE_MS : undefined);

export const startWatch = (ctx: Context): Running =>
  startDuties(
    ctx,
    DUTIES.filter((duty) => duty.watches),
    QUIET_WATCH_MS,
  );

/** The background route: runs the worker's duties until nothing is due or the time is spent. */
export async function runDueWork(ctx: Context, budgetMs: number): Promise<{ finished: boolean; failed: string[] }> {
  const signal = AbortSignal.timeout(budgetMs);
  setMaxListeners(0, signal);
  const failed = new Set<string>();
  const runs = new Map<Duty, Promise<void>>();
  const woken = new Set<Duty>();

  async function runUntilDone(duty: Duty): Promise<void> {
    while (woken.delete(duty) && !signal.aborted) {
      const result = await runOnce(ctx, duty, signal);
      if (result === "more") woken.add(duty);
      if (result === "failed") failed.add(duty.name);
    }
    runs.delete(duty);
  }

  // One duty makes work for another, as a booked payment does for the outbox.
  const listeners = workerDuties().map((duty) => {
    const onWake = () => {
      if (signal.aborted) return;
      woken.add(duty);
      if (!runs.has(duty)) runs.set(duty, runUntilDone(duty));
    };
    wakeUps(ctx).on(duty.name, onWake);
    onWake();
    return () => wakeUps(ctx).off(duty.name, onWake);
  });
  while (runs.size > 0) await Promise.all(runs.values());
  for (const stopListening of listeners) stopListening();
  return { finished: !signal.aborted, failed: [...failed] };
}
