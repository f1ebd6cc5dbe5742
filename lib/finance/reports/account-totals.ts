import { sql } from "drizzle-orm";
import { z } from "zod";
import { ACCOUNTS } from "@/db/schema/ledger";
import type { Context } from "@/lib/kernel/context";
import { findSource } from "@/lib/registers/sources/find";
import { shownFields, sumsWhere } from "./figures";
import { journalFilter, matchingTotals } from "./journal";

export const accountFilter = journalFilter.omit({ late: true, belongsTo: true }).extend({ account: z.enum(ACCOUNTS) });

export const accountTotal = z.object({
  currency: z.string(),
  transfers: z.int(),
  debit: z.string(),
  credit: z.string(),
  net: z.string().describe("debit - credit"),
});
type Total = z.infer<typeof accountTotal>;

/** What the transfers that the journal lists under the same filter did to the account. */
export async function readAccountTotals(ctx: Context, filter: z.infer<typeof accountFilter>): Promise<Total[]> {
  const sourceId = filter.source ? (await findSource(ctx, filter.source)).id : undefined;
  const rows = await ctx.db.execute<Total>(sql`
    select currency, sum(count)::integer as transfers,
      ${sumsWhere({ debit: sql`change > 0`, net: sql`true` })}, ${sumsWhere({ credit: sql`change < 0` }, -1)}
    from (
      select currency, count, case debit when ${filter.account} then amount else -amount end as change
      from ledger_totals where ${matchingTotals(filter, sourceId)}
    ) changes group by currency order by currency`);
  return rows.map((row) => ({ ...row, ...shownFields(row, ["debit", "credit", "net"]) }));
}
