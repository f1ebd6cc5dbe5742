import { sql } from "drizzle-orm";
import { lockNames } from "@/db/locks";
import { transaction, type Context } from "@/lib/kernel/context";
import { MINUTE_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";

const foldTrendTotals = (ctx: Context): Promise<boolean> =>
  transaction(ctx, async (tx) => {
    await lockNames(tx.db, ["fold trend totals"]);
    // Keeps a change of time zone, which counts all payments again, from crossing this.
    await tx.db.execute(sql`select books_open_from()`);
    await tx.db.execute(sql`
      with taken as (
        delete from trend_totals where day = any(array(select distinct day from trend_totals where not folded)) returning *
      )
      insert into trend_totals (day, source_id, measure, under_seconds, count, folded)
      select day, source_id, measure, under_seconds, sum(count), true
      from taken group by 1, 2, 3, 4 having sum(count) <> 0`);
    return false;
  });

export const trendDuties: Duty[] = [
  { name: "fold trend totals", everyMs: MINUTE_MS / 2, rests: {}, run: foldTrendTotals },
];
