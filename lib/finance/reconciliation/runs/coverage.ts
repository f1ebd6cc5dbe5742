import { and, eq, gt, lt, sql } from "drizzle-orm";
import { z } from "zod";
import { arrayOf } from "@/db/bulk";
import { reconciliations } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import { addDays, startOfDay } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { MAX_GAPS_COUNTED } from "../titles";

const MAX_DAYS = 400;

export const dayView = z.object({
  day: z.string(),
  state: z
    .enum(["clean", "gaps", "never_checked", "not_due"])
    .describe(
      "`not_due` is a day that has not ended, or that lies before the source's books start or after it was archived.",
    ),
  openGaps: z.int().describe(`Counted up to ${MAX_GAPS_COUNTED}.`),
  reconciliationId: z.string().nullable().describe("The latest one that covers any of the day."),
  signed: z.boolean().describe("Signed reconciliations cover all of it."),
});
export type DayView = z.infer<typeof dayView>;

interface Span {
  from: Date;
  to: Date;
}

function cover(spans: Span[], day: Span): boolean {
  let reached = day.from;
  for (const { from, to } of spans.toSorted((a, b) => a.from.getTime() - b.from.getTime()))
    if (from <= reached && to > reached) reached = to;
  return reached >= day.to;
}

/** Each day from `firstDay` to `lastDay`, both included. A day is clean once all of it was checked and no gap is open. */
export async function dayStates(ctx: Context, source: Source, firstDay: string, lastDay: string): Promise<DayView[]> {
  if (lastDay < firstDay || lastDay >= addDays(firstDay, MAX_DAYS))
    throw new Refusal(400, `last: must be from first to ${MAX_DAYS} days after it`);
  const { timeZone } = await readCompany(ctx);
  const days: (Span & { day: string })[] = [];
  for (let day = firstDay; day <= lastDay; day = addDays(day, 1))
    days.push({ day, from: days.at(-1)?.to ?? startOfDay(day, timeZone), to: startOfDay(addDays(day, 1), timeZone) });

  const { id, sourceId, status, from, to, asOf, signedAt } = reconciliations;
  const overlaps = and(gt(to, startOfDay(firstDay, timeZone)), lt(from, startOfDay(addDays(lastDay, 1), timeZone)));
  const runs = await ctx.db
    .select({ id, from, to: sql`least(${to}, ${asOf})`.mapWith(to), signedAt })
    .from(reconciliations)
    .where(and(eq(sourceId, source.id), eq(status, "done"), overlaps, sql`summary -> 'listsNoPayments' is null`))
    .orderBy(id);
  const edges = (edge: keyof Span) =>
    arrayOf(
      days.map((day) => day[edge].toISOString()),
      "timestamptz",
    );
  const counts = await ctx.db.execute<{ count: number }>(sql`
    select (select count(*)::integer from (
      select from gaps where open and source_id = ${source.id} and at >= day.starts and at < day.ends limit ${MAX_GAPS_COUNTED}
    ) counted) as count
    from unnest(${edges("from")}, ${edges("to")}) with ordinality day(starts, ends, number) order by number`);

  const booksStart = source.booksStartAt ?? source.createdAt;
  return days.map((day, index) => {
    const openGaps = counts[index]?.count ?? 0;
    const touching = runs.filter((run) => run.from < day.to && run.to > day.from);
    const isDue = day.to <= ctx.now() && day.to > booksStart && !(source.archivedAt && day.from >= source.archivedAt);
    return {
      day: day.day,
      state: openGaps > 0 ? "gaps" : cover(touching, day) ? "clean" : isDue ? "never_checked" : "not_due",
      openGaps,
      reconciliationId: touching.at(-1)?.id ?? null,
      signed: cover(
        touching.filter((run) => run.signedAt),
        day,
      ),
    };
  });
}
