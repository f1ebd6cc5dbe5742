import { sql } from "drizzle-orm";
import { lockNames } from "@/db/locks";
import { transaction, type Context } from "@/lib/kernel/context";
import { MINUTE_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";

/** Folds the rows that each commit appended into one per day and movement. Their sums stay the same. */
export function foldLedgerTotals(ctx: Context): Promise<boolean> {
  return transaction(ctx, async (tx) => {
    await lockNames(tx.db, ["fold ledger totals"]);
    // Keeps a change of time zone, which rebuilds the table, from crossing this.
    await tx.db.execute(sql`select books_open_from()`);
    await tx.db.execute(sql`
      with taken as (
        delete from ledger_totals where day = any(array(select distinct day from ledger_totals where not folded)) returning *
      )
      insert into ledger_totals (day, mode, source_id, kind, reversal, debit, credit, currency, amount, count, folded)
      select day, mode, source_id, kind, reversal, debit, credit, currency, sum(amount), sum(count), true
      from taken group by 1, 2, 3, 4, 5, 6, 7, 8`);
    return false;
  });
}

export const ledgerDuties: Duty[] = [
  { name: "fold ledger totals", everyMs: MINUTE_MS / 2, rests: {}, run: foldLedgerTotals },
];
