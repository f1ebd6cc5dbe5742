// What a sign-off vouches for, to show before it and to check at it.
import { sql } from "drizzle-orm";
import { z } from "zod";
import { toMicros } from "@/db/micros";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { shortHash } from "@/lib/kernel/text";
import type { ReconciliationView } from "../runs/view";
import { reportedGap } from "./reported-gap";

const closureRow = z.object({
  resolution: z.string().nullable().describe("Null for those that are open."),
  count: z.int(),
  amount: z.string().describe("At risk."),
  currency: z.string(),
});

export const standingView = z.object({
  gaps: z.array(closureRow).describe("Its gaps, by how they were closed."),
  unbooked: z.boolean().describe("It lists fees or payouts that nobody has approved, as the report will say."),
  digest: z.string().describe("Names its figures, and each gap with its closure."),
});

export async function readStanding(ctx: Context, run: ReconciliationView): Promise<z.infer<typeof standingView>> {
  const rows = await ctx.db.execute<z.infer<typeof closureRow> & { hash: string }>(sql`
    with reported as materialized (
      select coalesce(signed, ${reportedGap}) as gap from reconciliation_gaps where reconciliation_id = ${run.id}
    )
    select gap ->> 'resolution' as resolution, gap ->> 'currency' as currency, count(*)::integer,
      sum((gap ->> 'amount')::numeric)::text as amount, sum(hashtextextended(gap::text, 0))::text as hash
    from reported group by 1, 2 order by 1, 2`);
  const unbooked = run.bookings === "held" || run.bookings === "proposed";
  return {
    gaps: rows.map((row) => ({ ...row, amount: formatAmount(toMicros(row.amount), row.currency) })),
    unbooked,
    digest: shortHash(JSON.stringify([run.summary, unbooked, run.bookingsReplacedBy, rows])),
  };
}
