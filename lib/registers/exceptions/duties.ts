import { sql } from "drizzle-orm";
import { lockNames } from "@/db/locks";
import { transaction, type Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";

/** Sums the differences that triggers have appended. Rows that commit meanwhile are left for the next run. */
const foldExceptionTotals = (ctx: Context): Promise<void> =>
  transaction(ctx, async (tx) => {
    await lockNames(tx.db, ["exception totals"]);
    await tx.db.execute(sql`
      with taken as (
        delete from exception_totals
        where (group_id, bucket) in (select group_id, bucket from exception_totals where not folded) returning *
      )
      insert into exception_totals
        (group_id, owner_id, severity, due_at, snoozed_until, bucket, currency, count, amount, first_at, last_at, folded)
      select group_id, owner_id, severity, due_at, snoozed_until, bucket, currency,
        sum(count), sum(amount), min(first_at), max(last_at), true
      from taken group by 1, 2, 3, 4, 5, 6, 7 having sum(count) <> 0`);
    await tx.db.execute(sql`
      with taken as (
        delete from closure_totals where bucket in (select bucket from closure_totals where not folded) returning *
      )
      insert into closure_totals (bucket, kind, owner_id, resolution, count, late, seconds_open, folded)
      select bucket, kind, owner_id, resolution, sum(count), sum(late), sum(seconds_open), true
      from taken group by 1, 2, 3, 4 having sum(count) <> 0`);
  });

export const exceptionDuties: Duty[] = [
  {
    name: "fold exception totals",
    everyMs: 10 * SECOND_MS,
    rests: {},
    run: (ctx) => foldExceptionTotals(ctx).then(() => false),
  },
];
