import { and, eq, gt, isNull, lt, sql } from "drizzle-orm";
import { intakeHeartbeat, outages } from "@/db/schema/reconciliation-outages";
import { sources } from "@/db/schema/sources";
import { transaction, type Context } from "@/lib/kernel/context";
import { HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import { wake } from "@/lib/kernel/duty";
import { newId } from "@/lib/kernel/ids";
import { FOLLOW_UP_OUTAGES } from "./follow-up";

/** Anything shorter, such as a restart, is made up for by the providers' first retries. */
const MIN_OUTAGE_MS = 5 * MINUTE_MS;
const MIN_REJECTIONS = 5;
/** Longer than the longest wait between Paymentic's retries. */
const QUIET_AFTER_REJECTIONS_MS = 2 * HOUR_MS;

/** Run by each process that serves intake. A long silence since the last beat was an outage of every source. */
export async function beatForIntake(ctx: Context): Promise<boolean> {
  const now = ctx.now();
  const isRecent = and(gt(intakeHeartbeat.at, later(now, -MIN_OUTAGE_MS)), lt(intakeHeartbeat.at, now));
  if ((await ctx.db.update(intakeHeartbeat).set({ at: now }).where(isRecent).returning()).length > 0) return false;
  return transaction(ctx, async (tx) => {
    const at = tx.now();
    const [last] = await tx.db.select().from(intakeHeartbeat).for("update");
    const forward = { target: intakeHeartbeat.id, set: { at }, setWhere: lt(intakeHeartbeat.at, at) };
    await tx.db.insert(intakeHeartbeat).values({ at }).onConflictDoUpdate(forward);
    if (!last || later(last.at, MIN_OUTAGE_MS) > at) return false;
    for (const { id } of await tx.db
      .select()
      .from(sources)
      .where(and(lt(sources.createdAt, later(at, -MIN_OUTAGE_MS)), isNull(sources.archivedAt))))
      await tx.db.insert(outages).values({ id: newId(at), sourceId: id, cause: "down", from: last.at, to: at });
    wake(tx, FOLLOW_UP_OUTAGES);
    return false;
  });
}

type Streak = { sourceId: number; tries: number; first: string; last: string };

/** Rejections since a source last took a notification in. Stray ones amid good traffic never add up to a streak. */
const readStreaks = (ctx: Context): Promise<Streak[]> =>
  ctx.db.execute<Streak>(sql`
    select sources.id as "sourceId", streak.* from sources, lateral (
      select sum(tries)::integer as tries, min(first_received_at) as first, max(received_at) as last from rejections
      where source_id = sources.id and received_at > greatest(
        '-infinity',
        (select max("to") from outages where source_id = sources.id and cause = 'rejecting'),
        (select max(latest.received_at) from unnest(array['queued', 'applied', 'unchanged', 'ignored', 'waiting']) wanted, lateral (
          select received_at from notifications
          where source_id = sources.id and state = wanted and origin = 'webhook' order by id desc limit 1
        ) latest)
      )
    ) streak
    where archived_at is null and exists (select from rejections where source_id = sources.id) and tries is not null`);

/** Opens an outage for a source that only rejects, and ends it when a notification gets in or the provider gives up. */
export async function watchRejections(ctx: Context): Promise<void> {
  const now = ctx.now();
  const streaks = await readStreaks(ctx);
  for (const { sourceId, tries, first, last } of streaks) {
    const from = new Date(first);
    if (tries >= MIN_REJECTIONS && later(from, MIN_OUTAGE_MS) <= new Date(last))
      await ctx.db
        .insert(outages)
        .values({ id: newId(now), sourceId, cause: "rejecting", from })
        .onConflictDoNothing();
  }
  for (const { id, sourceId } of await ctx.db.select().from(outages).where(isNull(outages.to))) {
    const streak = streaks.find((other) => other.sourceId === sourceId);
    if (streak && later(new Date(streak.last), QUIET_AFTER_REJECTIONS_MS) > now) continue;
    await ctx.db
      .update(outages)
      .set({ to: now })
      .where(and(eq(outages.id, id), isNull(outages.to)));
  }
}
