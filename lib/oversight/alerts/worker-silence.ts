import { isNull, sql } from "drizzle-orm";
import { watch } from "@/db/schema/alerts";
import { spellTime } from "@/lib/kernel/calendar/days";
import { transaction, type Context } from "@/lib/kernel/context";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { confirmSilence, readWatch } from "./silence";

const KEY = "silence/worker";

/** The background route beats too, so an installation that a scheduler drives has a worker in this sense. */
export async function beat(ctx: Context): Promise<void> {
  const [row] = await ctx.db
    .update(watch)
    .set({ workerSeenAt: ctx.now() })
    .returning({ wasMissed: sql<boolean>`exists (select from exceptions where key = ${KEY} and not cause_gone)` });
  if (row?.wasMissed)
    await transaction(ctx, (tx) => healExceptions(tx, [{ key: KEY, because: "A worker is running again." }]));
}

/** Whether `watchWorker` has anything to do. */
export const mayHaveStopped = (ctx: Context) => sql`(
  select watched_since is null or coalesce(worker_seen_at, watched_since) + worker_minutes * interval '1 minute' <= ${ctx.now()}
  from watch)`;

export async function workerState(ctx: Context): Promise<{ seenAt: Date | null; stoppedSince: Date | null }> {
  const { workerSeenAt, watchedSince, workerMinutes } = await readWatch(ctx);
  const since = workerSeenAt ?? watchedSince;
  const stopped = since !== null && later(since, workerMinutes * MINUTE_MS) <= ctx.now();
  return { seenAt: workerSeenAt, stoppedSince: stopped ? since : null };
}

/** Raises the exception if no worker is alive, and says whether that is so. */
export async function watchWorker(ctx: Context): Promise<boolean> {
  await ctx.db.update(watch).set({ watchedSince: ctx.now() }).where(isNull(watch.watchedSince));
  const { stoppedSince } = await workerState(ctx);
  if (!stoppedSince || !confirmSilence(ctx, KEY, stoppedSince)) return false;
  const cause =
    `No worker has run since ${spellTime(stoppedSince)}. Notifications are stored, but none is booked or sent to your app. ` +
    "Start `quittance worker`, or have a scheduler call /api/process.";
  await transaction(ctx, (tx) =>
    raiseExceptions(tx, [{ key: KEY, kind: "worker_stopped", fault: "No worker is running.", cause }]),
  );
  return true;
}
