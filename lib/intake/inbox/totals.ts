import { sql } from "drizzle-orm";
import { lockNames } from "@/db/locks";
import { transaction, type Context } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";

const BY_MINUTE_FOR_MS = 2 * DAY_MS;

/** Folds the differences that each commit appended into one row per minute, and old minutes into hours. */
export function foldInboxTotals(ctx: Context): Promise<boolean> {
  const old = later(ctx.now(), -BY_MINUTE_FOR_MS);
  return transaction(ctx, async (tx) => {
    await lockNames(tx.db, ["fold inbox totals"]);
    await tx.db.execute(sql`
      with hours as (
        select distinct date_bin('1 hour', bucket, 'epoch') as hour from inbox_totals
        where not folded or (bucket between ${later(old, -DAY_MS)} and ${old} and extract(minute from bucket at time zone 'UTC') <> 0)
      ), taken as (
        delete from inbox_totals using hours where bucket >= hour and bucket < hour + interval '1 hour' returning inbox_totals.*
      )
      insert into inbox_totals (source_id, bucket, type, state, count, folded)
      select source_id, case when bucket <= ${old} then date_bin('1 hour', bucket, 'epoch') else bucket end, type, state, sum(count), true
      from taken group by 1, 2, 3, 4 having sum(count) <> 0`);
    return false;
  });
}
