import { sql } from "drizzle-orm";
import { z } from "zod";
import { providerBalanceRow } from "@/db/formats/month-reports";
import type { Context } from "@/lib/kernel/context";
import { isMovement, shown, shownFields, sumsWhere, type Movement } from "./figures";
import type { Scope } from "./scope";

type Row = z.infer<typeof providerBalanceRow>;

const FIGURES = [
  "opening",
  "payments",
  "refunds",
  "disputes",
  "fees",
  "payouts",
  "conversions",
  "other",
  "closing",
] as const;

/** Each source's balance rolled forward in each currency that the ledger or the provider knows. */
export async function readProviderBalances(ctx: Context, { firstDay, lastDay, mode }: Scope): Promise<Row[]> {
  const during = (movement: Movement) => sql`day >= ${firstDay} and ${isMovement(movement)}`;
  const added = sumsWhere({
    opening: sql`day < ${firstDay}`,
    payments: during("payment"),
    conversions: during("conversion"),
    other: during("other"),
    closing: sql`true`,
  });
  const taken = sumsWhere(
    { refunds: during("refund"), disputes: during("dispute"), fees: during("fee"), payouts: during("payout") },
    -1,
  );
  const rows = await ctx.db.execute<Row>(sql`
    with figures as (
      select distinct on (source_id, currency) * from provider_figures where day = ${lastDay}
      order by source_id, currency, id desc
    ), changes as (
      select source_id, currency, day, kind, case debit when 'provider_balance' then amount else -amount end as change
      from ledger_totals where 'provider_balance' in (debit, credit) and day <= ${lastDay}
      union all
      select source_id, currency, null, null, 0 from figures
    ), rolled as (select source_id, currency, ${added}, ${taken} from changes group by source_id, currency)
    select slug as source, name, rolled.*, figures.amount as "providerBalance", closing - figures.amount as difference,
      origin, evidence, file_id as "fileId"
    from rolled left join figures using (source_id, currency) join sources on sources.id = source_id
    where sources.mode = ${mode} order by slug, rolled.currency`);
  return rows.map((row) => ({
    ...row,
    mode,
    ...shownFields(row, FIGURES),
    providerBalance: row.providerBalance && shown(row.providerBalance, row.currency),
    difference: row.difference && shown(row.difference, row.currency),
  }));
}
