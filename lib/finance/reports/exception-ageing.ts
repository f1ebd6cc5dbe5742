import { sql } from "drizzle-orm";
import { z } from "zod";
import { MODES } from "@/db/columns";
import { person } from "@/lib/kernel/api/fields";
import { addDays, dayOf, startOfDay } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { shown } from "./figures";

const AGES = ["under_1_day", "1_to_7_days", "7_to_30_days", "over_30_days"] as const;

export const ageingRow = z.object({
  owner: person,
  age: z.enum(AGES).describe("Since it was last opened, to a quarter of an hour."),
  mode: z.enum(MODES).nullable(),
  currency: z.string().nullable().describe("Null for those that name no amount."),
  count: z.int(),
  amount: z.string().nullable().describe("At risk."),
});
type Ageing = z.infer<typeof ageingRow>;

/** Open exceptions, snoozed ones too. */
export async function readAgeing(ctx: Context): Promise<Ageing[]> {
  const rows = await ctx.db.execute<Omit<Ageing, "age" | "amount"> & { band: 0 | 1 | 2 | 3; amount: string }>(sql`
    select json_build_object('id', users.id, 'email', email, 'name', users.name) as owner,
      width_bucket(extract(epoch from ${ctx.now()}::timestamptz - bucket) / 86400, array[1, 7, 30]::numeric[]) as band,
      coalesce(sources.mode, groups.mode) as mode, currency, sum(count)::integer as count, sum(amount) as amount
    from exception_totals
    join users on users.id = owner_id
    join exception_groups groups on groups.id = group_id
    left join sources on sources.id = groups.source_id
    group by users.id, 2, 3, currency having sum(count) > 0
    order by users.name, users.id, 2, 3, currency`);
  return rows.map(({ band, amount, ...row }) => ({
    ...row,
    age: AGES[band],
    amount: row.currency && shown(amount, row.currency),
  }));
}

export const timeToCloseRow = z.object({
  day: z.string(),
  closed: z.int().describe("By people."),
  late: z.int().describe("Of those, past their due time."),
  meanSeconds: z.int().nullable().describe("From opening to closing, of those."),
  healed: z.int().describe("Closed by Quittance, when their cause went away."),
});
type TimeToClose = z.infer<typeof timeToCloseRow>;

/** A row for each of the last `days` days, oldest first. */
export async function readTimeToClose(ctx: Context, days: number): Promise<TimeToClose[]> {
  const { timeZone } = await readCompany(ctx);
  const firstDay = addDays(dayOf(ctx.now(), timeZone), 1 - days);
  const byPeople = sql`filter (where resolution <> 'healed')`;
  const rows = await ctx.db.execute<TimeToClose>(sql`
    select (bucket at time zone ${timeZone})::date::text as day,
      coalesce(sum(count) ${byPeople}, 0)::integer as closed, coalesce(sum(late) ${byPeople}, 0)::integer as late,
      (sum(seconds_open) ${byPeople} / nullif(sum(count) ${byPeople}, 0))::integer as "meanSeconds",
      coalesce(sum(count) filter (where resolution = 'healed'), 0)::integer as healed
    from closure_totals where bucket >= ${startOfDay(firstDay, timeZone)} group by 1`);
  return Array.from({ length: days }, (_, index) => addDays(firstDay, index)).map(
    (day) => rows.find((row) => row.day === day) ?? { day, closed: 0, late: 0, meanSeconds: null, healed: 0 },
  );
}
