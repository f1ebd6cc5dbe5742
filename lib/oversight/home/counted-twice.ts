import { sql } from "drizzle-orm";
import type { Mode } from "@/db/columns";
import { toMicros, type Micros } from "@/db/micros";
import type { Context } from "@/lib/kernel/context";

export interface CountedTwice {
  /** Null for all owners together. */
  ownerId: string | null;
  mode: Mode;
  currency: string;
  amount: Micros;
}

/** What the totals hold beyond the largest amount of each payment that has several open exceptions. */
export async function readCountedTwice(ctx: Context): Promise<CountedTwice[]> {
  const rows = await ctx.db.execute<Omit<CountedTwice, "amount"> & { amount: string }>(sql`
    select owner_id as "ownerId", mode, currency, sum(excess) as amount from (
      select owner_id, mode, currency, sum(amount) - max(amount) as excess
      from (select distinct payment_id from exceptions where status = 'open' and shares_payment) shared,
        lateral (select owner_id, source_id, currency, amount from exceptions
          where payment_id = shared.payment_id and status = 'open' and amount is not null offset 0) own
      join sources on sources.id = own.source_id
      group by payment_id, mode, currency, grouping sets ((), (owner_id))
    ) payments group by 1, 2, 3`);
  return rows.map((row) => ({ ...row, amount: toMicros(row.amount) }));
}
