import { and, eq, gte, lt, min, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { ofSources } from "@/db/newest-ids";
import { inboxTotals, NOTIFICATION_STATES } from "@/db/schema/inbox";
import { instant } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import { findSource } from "@/lib/registers/sources/find";
import { notificationFilter } from "./list-filter";

const MAX_BUCKETS = 72;
/** How far back a chart without a start reaches, which bounds what it reads. */
const CHARTED_DAYS = 90;
const WIDTHS_MS = [1, 2, 5, 10, 30, 60, 180, 360, 720].map((minutes) => minutes * MINUTE_MS);
/** Older totals are kept by the hour. */
const MINUTES_KEPT_MS = 2 * DAY_MS;

export const histogramQuery = notificationFilter
  .pick({ source: true, mode: true, state: true, type: true, to: true })
  .extend({
    from: instant
      .optional()
      .describe(`If absent, from the first that matches in the ${CHARTED_DAYS} days before \`to\`.`),
  });

export const histogramView = z.object({
  buckets: z.array(
    z.object({ from: z.date(), to: z.date(), counts: z.partialRecord(z.enum(NOTIFICATION_STATES), z.int()) }),
  ),
});

/** A chart starts at least an hour back, so that a first notification is not one bar across the whole chart. */
async function startOfMatches(ctx: Context, matching: SQL | undefined, to: Date): Promise<Date> {
  const [row] = await ctx.db
    .select({ first: min(inboxTotals.bucket) })
    .from(inboxTotals)
    .where(and(matching, gte(inboxTotals.bucket, later(to, -CHARTED_DAYS * DAY_MS))));
  const latestStart = later(to, -HOUR_MS);
  return row?.first && row.first < latestStart ? row.first : latestStart;
}

/** Counts by arrival time and present state, from the roll-up. The range widens to whole buckets. */
export async function readHistogram(ctx: Context, query: z.infer<typeof histogramQuery>) {
  const { source, mode, state, type, to = later(ctx.now(), 1) } = query;
  const matching = and(
    source === undefined ? undefined : eq(inboxTotals.sourceId, (await findSource(ctx, source)).id),
    mode && (await ofSources(ctx.db, inboxTotals.sourceId, { mode })),
    state && eq(inboxTotals.state, state),
    type === undefined ? undefined : eq(inboxTotals.type, type),
  );
  const from = query.from ?? (await startOfMatches(ctx, matching, to));
  if (from >= to) return { buckets: [] };
  const narrowestMs = Math.max(
    (to.getTime() - from.getTime()) / MAX_BUCKETS,
    from < later(ctx.now(), -MINUTES_KEPT_MS) ? HOUR_MS : 0,
  );
  const widthMs = WIDTHS_MS.find((width) => width >= narrowestMs) ?? Math.ceil(narrowestMs / DAY_MS) * DAY_MS;
  const [first, end] = [Math.floor(from.getTime() / widthMs), Math.ceil(to.getTime() / widthMs)];
  const startOf = (slot: number) => new Date(slot * widthMs);

  const totals = await ctx.db
    .select({
      slot: sql`floor(date_part('epoch', ${inboxTotals.bucket}) / ${widthMs / 1000})`.mapWith(Number),
      state: inboxTotals.state,
      count: sql`sum(${inboxTotals.count})`.mapWith(Number),
    })
    .from(inboxTotals)
    .where(
      and(
        gte(inboxTotals.bucket, startOf(first)),
        lt(inboxTotals.bucket, new Date(Math.min(end * widthMs, to.getTime() + DAY_MS))),
        matching,
      ),
    )
    .groupBy(sql`1, 2`);

  const buckets = Array.from({ length: end - first }, (_, index) => first + index).map((slot) => ({
    from: startOf(slot),
    to: startOf(slot + 1),
    counts: Object.fromEntries(
      totals.filter((total) => total.slot === slot && total.count > 0).map((total) => [total.state, total.count]),
    ),
  }));
  return { buckets };
}
