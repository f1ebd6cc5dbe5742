import { setMaxListeners } from "node:events";
import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { wakeUps, type Duty } from "@/lib/kernel/duty";
import { DUTIES } from "./duties";

/** However rare a duty is, it is tried again this soon after it failed. */
const MAX_PAUSE_AFTER_FAILURE_MS = 10 * SECOND_MS;

const workerDuties = () => DUTIES.filter((duty) => !duty.watches);

async function runOnce(ctx: Context, duty: Duty, signal: AbortSignal): Promise<"more" | "done" | "failed"> {
  try {
    return (await duty.run(ctx, signal)) ? "more" : "done";
  } catch (error) {
    ctx.log.error({ err: error, duty: duty.name }, "a duty failed, and will be tried again");
    return "failed";
  }
}

async function keepRunning(ctx: Context, duty: Duty, signal: AbortSignal): Promise<void> {
  let wakes = 0;
  let endPause = () => {};
  const onWake = () => {
    wakes++;
    endPause();
  };
  wakeUps(ctx).on(duty.name, onWake);
  signal.addEventListener("abort", onWake);
  while (!signal.aborted) {
    const wakesBefore = wakes;
    const result = await runOnce(ctx, duty, signal);
    if (result === "more" || wakes !== wakesBefore) continue;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(
        resolve,
        Math.min(duty.everyMs, result === "failed" ? MAX_PAUSE_AFTER_FAILURE_MS : Infinity),
      );
      endPause = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
  wakeUps(ctx).off(duty.name, onWake);
}

export interface Running {
  /** Waits for the work in hand. */
  stop(): Promise<void>;
}

function start(ctx: Context, duties: Duty[]): Running {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const loops = duties.map((duty) => keepRunning(ctx, duty, stopping.signal));
  return {
    async stop() {
      stopping.abort();
      await Promise.all(loops);
    },
  };
}

export const startWorker = (ctx: Context): Running => start(ctx, workerDuties());

export const startWatch = (ctx: Context): Running =>
  start(
    ctx,
    DUTIES.filter((duty) => duty.watches),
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
