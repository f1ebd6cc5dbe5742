// What a payout carried, from events and pulls and from the statements that name their batches.
import { and, asc, eq, sql, type SQL } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import type { PayoutItem } from "@/db/formats/payouts";
import { toMicros } from "@/db/micros";
import { payouts, type Payout } from "@/db/schema/payouts";
import type { Context } from "@/lib/kernel/context";

/** The items that meet a condition, each once. The provider's own word comes first, then the latest statement's. */
function itemsWhere(sourceId: number, where: SQL, ofReadings = sql`true`): SQL {
  const columns = sql.raw("batch, external_id, kind, payment, currency, amount, fee");
  return sql`(
    select distinct on (batch, external_id) ${columns} from (
      select ${columns}, null::uuid as reading_id from payout_items where source_id = ${sourceId} and ${where}
      union all
      select ${columns}, reading_id from batch_rows where ${where} and reading_id = any(array(
        select id from batch_readings where source_id = ${sourceId} and reconciliation_id is not null and ${ofReadings}))
    ) told order by batch, external_id, reading_id desc nulls first) item`;
}

/** A relation named `item`. */
export const itemsOf = ({ sourceId, batch, currency }: Payout): SQL =>
  itemsWhere(
    sourceId,
    sql`batch = ${batch} and currency = ${currency}`,
    sql`batches::jsonb @> to_jsonb(${batch}::text)`,
  );

/** The payouts that carried a payment, its refunds or its disputes, oldest first. `names` are its id and aliases. */
export const payoutsCarrying = (ctx: Context, sourceId: number, names: string[]) =>
  ctx.db
    .select({
      payout: payouts,
      item: {
        externalId: sql<string>`item.external_id`,
        kind: sql<PayoutItem["kind"]>`item.kind`,
        amount: sql`item.amount`.mapWith(toMicros),
        fee: sql`item.fee`.mapWith(toMicros),
      },
    })
    .from(payouts)
    .innerJoin(
      itemsWhere(sourceId, sql`payment = any(${arrayOf(names, "text")})`),
      and(sql`item.batch = payouts.batch and item.currency = payouts.currency`, eq(payouts.sourceId, sourceId)),
    )
    .orderBy(asc(payouts.sentAt), sql`item.external_id`);
