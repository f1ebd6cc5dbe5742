import { eq, ne, sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { sourceWatches } from "@/db/schema/alerts";
import { NOTIFICATION_STATES } from "@/db/schema/inbox";
import { sources, type Source } from "@/db/schema/sources";
import { spellTime } from "@/lib/kernel/calendar/days";
import { transaction, type Context } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import { idFloor } from "@/lib/kernel/ids";
import { BANK } from "@/lib/providers/bank/bank";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { endAlerts, tellIfHeard } from "./archived-sources";

/** Each look reaches back before the last one, for notifications that were slow to commit. */
const OVERLAP_MS = 2 * MINUTE_MS;
const HISTORY_MS = 28 * DAY_MS;
/** A source that has sent in fewer separate hours than this has no habit to go by. */
const MIN_ACTIVE_HOURS = 5;
const MIN_LIMIT_HOURS = 2;
/** The shortest limit for a new source, until a week has shown what its nights and weekends are like. */
const MIN_YOUNG_LIMIT_HOURS = 24;
const MAX_LIMIT_HOURS = 7 * 24;

export interface WatchedSource {
  source: Source;
  heardAt: Date | null;
  checkedAt: Date | null;
  quietHours: number | null;
}

export function readWatchedSources(ctx: Context): Promise<WatchedSource[]> {
  const { heardAt, checkedAt, quietHours } = sourceWatches;
  return ctx.db
    .select({ source: sources, heardAt, checkedAt, quietHours })
    .from(sources)
    .leftJoin(sourceWatches, eq(sourceWatches.sourceId, sources.id))
    .where(ne(sources.provider, BANK))
    .orderBy(sources.slug);
}

/** A source's usual limit: twice the longest pause in the four weeks before it was last heard. */
async function usualLimitHours(ctx: Context, sourceId: number, heardAt: Date): Promise<number | null> {
  const [habit] = await ctx.db.execute<{ active: number; longest: number; spanned: number }>(sql`
    select count(*)::int as active, max(pause)::int as longest, (max(hour) - min(hour))::int as spanned
    from (
      select hour, hour - lag(hour) over (order by hour) as pause
      from (
        select distinct floor(date_part('epoch', bucket) / 3600) as hour from inbox_totals
        where source_id = ${sourceId} and bucket between ${later(heardAt, -HISTORY_MS)} and ${heardAt}
      ) hours
    ) pauses`);
  if (!habit || habit.active < MIN_ACTIVE_HOURS) return null;
  const least = habit.spanned < MAX_LIMIT_HOURS ? MIN_YOUNG_LIMIT_HOURS : MIN_LIMIT_HOURS;
  return Math.min(Math.max(2 * habit.longest, least), MAX_LIMIT_HOURS);
}

/** After how many hours without a notification a source counts as quiet. Null if it never does. */
export async function quietLimitHours(ctx: Context, watched: WatchedSource): Promise<number | null> {
  const { source, heardAt, quietHours } = watched;
  if (quietHours !== null) return quietHours || null;
  return source.mode === "live" && heardAt ? usualLimitHours(ctx, source.id, heardAt) : null;
}

/** Brings `heardAt` up to date from what has come since the last look, so that intake need not write it. */
async function listen(ctx: Context, { source, checkedAt }: WatchedSource): Promise<void> {
  await ctx.db.execute(sql`
    insert into source_watches (source_id, heard_at, checked_at)
    select ${source.id}::int, max(newest.received_at), ${ctx.now()}::timestamptz
    from unnest(${arrayOf(NOTIFICATION_STATES, "text")}) wanted, lateral (
      select received_at from notifications
      where source_id = ${source.id} and state = wanted and origin = 'webhook'
        and id >= ${idFloor(checkedAt ? later(checkedAt, -OVERLAP_MS) : new Date(0))}
      order by id desc limit 1
    ) newest
    on conflict (source_id) do update
      set heard_at = greatest(source_watches.heard_at, excluded.heard_at), checked_at = excluded.checked_at`);
}

async function judge(ctx: Context, watched: WatchedSource): Promise<void> {
  const { source, heardAt } = watched;
  if (source.archivedAt)
    return transaction(ctx, async (tx) => {
      await endAlerts(tx, source);
      await tellIfHeard(tx, source, heardAt);
    });
  const key = `silence/source/${source.id}`;
  const since = heardAt ?? source.createdAt;
  const silentHours = (ctx.now().getTime() - since.getTime()) / HOUR_MS;
  const justHeard = silentHours < 1;
  const limit = justHeard ? null : await quietLimitHours(ctx, watched);
  if (limit === null || silentHours < limit) {
    const because = justHeard ? "Its provider is sending again." : "This silence is within the source's limit.";
    return transaction(ctx, (tx) => healExceptions(tx, [{ key, because }]));
  }
  const cause =
    `${source.name} has sent nothing since ${spellTime(since)}, and its limit is ${limit} h. ` +
    "Check that the provider still has its URL, and look at its rejections.";
  const fault = "Its provider has stopped sending.";
  await transaction(ctx, (tx) =>
    raiseExceptions(tx, [{ key, kind: "source_quiet", fault, cause, sourceId: source.id }]),
  );
}

export async function watchSources(ctx: Context): Promise<void> {
  for (const watched of await readWatchedSources(ctx)) await listen(ctx, watched);
  for (const watched of await readWatchedSources(ctx)) await judge(ctx, watched);
}
