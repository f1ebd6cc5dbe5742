// A day can be reconciled and still lack its fees, where only pulls or only files state them.
import { and, eq, isNull, sql } from "drizzle-orm";
import { sources } from "@/db/schema/sources";
import { dayOf } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import { recordsOf } from "@/lib/registers/sources/api-access";
import type { Finder } from "./finding";

const REMEDIES = { pull: "Pull those days", file: "Upload the provider's statement that lists them" };

/**
 * Of the days on which money came. One that was never reconciled blocks already. A provider's files may look alike with
 * and without fees, so they count only in a month in which some fee is booked.
 */
export const unreadFees: Finder = async (ctx, { lastDay, timeZone }) => {
  const { closedUntil } = await readCompany(ctx);
  const firstDay = closedUntil ? dayOf(closedUntil, timeZone) : "-infinity";
  const findings = [];
  const inUse = and(eq(sources.mode, "live"), isNull(sources.archivedAt));
  for (const source of await ctx.db.select().from(sources).where(inUse).orderBy(sources.slug)) {
    const origin = recordsOf(source)?.feesComeFrom;
    if (!origin) continue;
    const rows = await ctx.db.execute<{ day: string }>(sql`
      with moved as (
        select distinct day, kind from ledger_totals
        where source_id = ${source.id} and kind in ('payment', 'fee') and day between ${firstDay}::text::date and ${lastDay}
      ), checked as (
        select range_agg(span) as by_any, range_agg(span) filter (where is_pull = ${origin === "pull"}) as with_fees from (
          select tstzrange("from", least("to", as_of)) as span, summary ->> 'layout' is null as is_pull from reconciliations
          where source_id = ${source.id} and status = 'done' and "from" < least("to", as_of)
        ) runs
      )
      select day::text from moved, checked,
        tstzrange(day::timestamp at time zone ${timeZone}, (day + 1)::timestamp at time zone ${timeZone}) hours
      where kind = 'payment' and by_any @> hours and not (coalesce(with_fees @> hours, false) and (${origin === "pull"} or exists (
        select from moved fee where fee.kind = 'fee' and date_trunc('month', fee.day) = date_trunc('month', moved.day))))
      order by 1`);
    const days = rows.map(({ day }) => day);
    if (days.length === 0) continue;
    const range = days.length === 1 ? days[0] : `${days.length} days between ${days[0]} and ${days.at(-1)}`;
    findings.push({
      text: `${source.name}: the fees of ${range} have not been read. ${REMEDIES[origin]}`,
      link: `/reconciliations/new?source=${source.slug}&first=${days[0]}&last=${days.at(-1)}`,
      covers: days,
    });
  }
  return findings;
};
