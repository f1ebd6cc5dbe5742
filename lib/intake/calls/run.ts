import { CALL_PROVIDERS } from "@/lib/intake/inbox/answers";
import { Bell } from "@/lib/kernel/bell";
import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { wakeUps } from "@/lib/kernel/duty";
import { loadSources } from "@/lib/registers/sources/find";
import { verifierOf, type Verifier } from "@/lib/registers/sources/verifier";
import { claimListings, expectRecent } from "./budget";
import { followUp } from "./follow-up";
import { prove } from "./prove";
import { leaseCalls, type Leased } from "./queue";

export const POLL_MS = SECOND_MS;

const make = (ctx: Context, verifier: Verifier, call: Leased, signal: AbortSignal): Promise<void> =>
  call.notificationId
    ? followUp(ctx, verifier, call, call.notificationId, signal)
    : prove(ctx, verifier, call, call.subject ?? "", signal);

/**
 * Makes the calls that are due until none is left, and says whether there were any. Each source has places of its own,
 * and a call holds no connection to the database, so a slow provider delays nothing but itself.
 */
export async function makeCalls(ctx: Context, signal = new AbortController().signal): Promise<boolean> {
  const running = new Map<Promise<void>, number>();
  const bell = new Bell();
  let ended = 0;

  function start(sourceId: number, work: Promise<void>): void {
    const done: Promise<void> = work
      .catch((err: unknown) => ctx.log.error({ err, sourceId }, "a call was not finished, and will be made again"))
      .then(() => {
        running.delete(done);
        ended++;
        bell.ring();
      });
    running.set(done, sourceId);
  }

  async function startDue(): Promise<void> {
    const [due, listings] = await Promise.all([leaseCalls(ctx, [...running.values()]), claimListings(ctx)]);
    if (due.length + listings.length === 0) return;
    const sources = await loadSources(ctx, [...due, ...listings]);
    for (const call of due) start(call.sourceId, make(ctx, verifierOf(ctx, sources(call.sourceId)), call, signal));
    for (const { sourceId } of listings) start(sourceId, expectRecent(ctx, verifierOf(ctx, sources(sourceId)), signal));
  }

  wakeUps(ctx).on(CALL_PROVIDERS, bell.ring);
  signal.addEventListener("abort", bell.ring);
  try {
    while (!signal.aborted) {
      const endedBefore = ended;
      await startDue();
      if (running.size === 0 && ended === endedBefore) break;
      await bell.sleep(POLL_MS);
    }
  } finally {
    wakeUps(ctx).off(CALL_PROVIDERS, bell.ring);
    signal.removeEventListener("abort", bell.ring);
    await Promise.all(running.keys());
  }
  return ended > 0;
}
