import { sql } from "drizzle-orm";
import { z } from "zod";
import { day, sourceSlug } from "@/lib/kernel/api/fields";
import { addDays, dayOf, startOfDay } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { Refusal } from "@/lib/kernel/refusal";
import { findSource } from "@/lib/registers/sources/find";
import { figuresOf, figuresView, type Tally } from "./figures";
import { readVolume, volumeView } from "./volume";

const USUAL_DAYS = 30;
const MAX_DAYS = 366;

export const trendsQuery = z.object({
  source: sourceSlug.optional().describe("All live sources, if absent."),
  firstDay: day.optional().describe(`By default the range has ${USUAL_DAYS} days. It can have ${MAX_DAYS}.`),
  lastDay: day.optional().describe("Today, if absent. Days are the company's."),
});

const span = figuresView.extend({ from: z.date(), to: z.date() });

export const trendsView = z.object({ total: span, days: z.array(span.extend({ day: z.string() })), money: volumeView });
export type Trends = z.infer<typeof trendsView>;

function daysBetween(firstDay: string, lastDay: string): string[] {
  if (lastDay < firstDay) throw new Refusal(400, "lastDay: must not be before the first day");
  if (addDays(firstDay, MAX_DAYS) <= lastDay) throw new Refusal(400, `firstDay: a range has at most ${MAX_DAYS} days`);
  const days = [];
  for (let day = firstDay; day <= lastDay; day = addDays(day, 1)) days.push(day);
  return days;
}

export async function readTrends(ctx: Context, query: z.infer<typeof trendsQuery>): Promise<Trends> {
  const { timeZone } = await readCompany(ctx);
  const { lastDay = dayOf(ctx.now(), timeZone), firstDay = addDays(lastDay, 1 - USUAL_DAYS) } = query;
  const days = daysBetween(firstDay, lastDay);
  const spanOf = (first: string, last: string) => ({
    from: startOfDay(first, timeZone),
    to: startOfDay(addDays(last, 1), timeZone),
  });
  const whole = spanOf(firstDay, lastDay);
  const sourceId = query.source === undefined ? undefined : (await findSource(ctx, query.source)).id;
  const ofSource =
    sourceId === undefined
      ? sql`(source_id = any(array(select id from sources where mode = 'test'))) is not true`
      : sql`source_id = ${sourceId}`;
  const parts = (measure: string, table: string) => sql`
    select (created_at at time zone ${timeZone})::date::text, ${measure}, null, count(*)::integer from ${sql.identifier(table)}
    where created_at >= ${whole.from} and created_at < ${whole.to} and ${ofSource} group by 1`;
  const tallies = await ctx.db.execute<Tally>(sql`
    select day::text, measure, under_seconds as "underSeconds", sum(count)::integer as count from trend_totals
    where day between ${firstDay} and ${lastDay} and ${ofSource} group by 1, 2, 3
    union all ${parts("refund", "refunds")} union all ${parts("dispute", "disputes")}`);
  const byDay = groupBy(tallies, (tally) => tally.day);
  return {
    total: { ...whole, ...figuresOf(tallies) },
    days: days.map((day) => ({ day, ...spanOf(day, day), ...figuresOf(byDay.get(day) ?? []) })),
    money: await readVolume(ctx, { firstDay, lastDay, sourceId }),
  };
}
