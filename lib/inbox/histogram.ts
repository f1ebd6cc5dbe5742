import { and, eq, gte, lt, sql } from "drizzle-orm";
import { z } from "zod";
import { inboxTotals, NOTIFICATION_STATES } from "@/db/schema/inbox";
import type { Context } from "@/lib/context";
import { DAY_MS, HOUR_MS, later, MINUTE_MS } from "@/lib/durations";
import { findSource } from "@/lib/sources/find";
import { notificationFilter } from "./list-filter";

const MAX_BUCKETS = 72;
const WIDTHS_MS = [1, 2, 5, 10, 30, 60, 180, 360, 720].map((minutes) => minutes * MINUTE_MS);
/** Older totals are kept by the hour. */
const MINUTES_KEPT_MS = 2 * DAY_MS;

export const histogramQuery = notificationFilter.pick({ source: true, state: true, type: true, from: true, to: true });

export const histogramView = z.object({
  buckets: z.array(
    z.object({ from: z.date(), to: z.date(), counts: z.partialRecord(z.enum(NOTIFICATION_STATES), z.int()) }),
  ),
});

/** Counts by arrival time and present state, from the roll-up. The range widens to whole buckets. */
export async function readHistogram(ctx: Context, query: z.infer<typeof histogramQuery>) {
  const { source, state, type, to = later(ctx.now(), 1), from = later(to, -DAY_MS) } = query;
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
        source === undefined ? undefined : eq(inboxTotals.sourceId, (await findSource(ctx, source)).id),
        state && eq(inboxTotals.state, state),
        type === undefined ? undefined : eq(inboxTotals.type, type),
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
