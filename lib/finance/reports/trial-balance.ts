import { sql } from "drizzle-orm";
import { z } from "zod";
import { arrayOf } from "@/db/bulk";
import type { Mode } from "@/db/columns";
import { trialBalanceRow } from "@/db/formats/month-reports";
import { ACCOUNTS } from "@/db/schema/ledger";
import type { Context } from "@/lib/kernel/context";
import { CODE, shownFields, SIDES } from "./figures";

type Row = z.infer<typeof trialBalanceRow>;

/** Each account's balance at the end of a day, on the side that it stands on. */
export async function readTrialBalance(ctx: Context, asOf: string, mode: Mode): Promise<Row[]> {
  const rows = await ctx.db.execute<Row>(sql`
    select ${CODE} as code, side.account, sources.slug as source, currency,
      greatest(sum(change), 0) as debit, greatest(-sum(change), 0) as credit
    from ledger_totals ${SIDES}
    where ledger_totals.mode = ${mode} and day <= ${asOf}
    group by currency, side.account, sources.id
    order by currency, array_position(${arrayOf([...ACCOUNTS], "text")}, side.account), sources.slug`);
  return rows.map((row) => ({ ...row, mode, ...shownFields(row, ["debit", "credit"]) }));
}
