import { sql } from "drizzle-orm";
import { z } from "zod";
import { dailyJournalRow } from "@/db/formats/month-reports";
import type { Context } from "@/lib/kernel/context";
import { CODE, shownFields, SIDES, sumsWhere } from "./figures";
import type { Scope } from "./scope";

type Row = z.infer<typeof dailyJournalRow>;

/** A line for each day, currency, kind and account. The lines of one day, currency and kind balance. */
export async function readDailyJournal(ctx: Context, { firstDay, lastDay, mode }: Scope): Promise<Row[]> {
  const rows = await ctx.db.execute<Row>(sql`
    select day::text, kind, ${CODE} as code, side.account, sources.slug as source, currency,
      ${sumsWhere({ debit: sql`change > 0` })}, ${sumsWhere({ credit: sql`change < 0` }, -1)},
      sum(count)::integer as transfers
    from ledger_totals ${SIDES}
    where ledger_totals.mode = ${mode} and day between ${firstDay} and ${lastDay}
    group by day, currency, kind, side.account, sources.id
    order by ledger_totals.day, currency, kind, sum(change) < 0, side.account, sources.slug`);
  return rows.map((row) => ({ ...row, mode, ...shownFields(row, ["debit", "credit"]) }));
}
