// Finds the payments of refund and dispute rows that name none.
import { sql } from "drizzle-orm";
import type { Terms } from "@/db/formats/official";
import type { Transaction } from "@/lib/kernel/context";
import { DAY_MS } from "@/lib/kernel/durations";
import type { Staging } from "./staging";

/** A row may undo a dispute that was booked this long before. */
const LOOK_BACK_MS = 180 * DAY_MS;
/** A row and a notification may date one refund this far apart. */
const SAME_REFUND_MS = 2 * DAY_MS;

const isOrphan = sql`o.kind in ('refund', 'dispute') and o.key = o.rest::json ->> 'partId' and o.rest::json ->> 'orphan' is not null`;

/** Such a row's id is its payment's, and so says nothing of which refund or dispute it is. */
const nameByPayment = (tx: Transaction, { official }: Staging, sourceId: number) =>
  tx.db.execute(sql`
    update ${official} o set rest = (o.rest::jsonb - 'orphan' - 'partId')::text
    where ${isOrphan} and o.key in (
      select key from ${official} where kind = 'payment'
      union all select external_id from payments where source_id = ${sourceId})`);

/** By the part's id. Where the file's ids are its own, the nth row of an amount is then the nth such booked part. */
export async function adoptOrphans(tx: Transaction, staging: Staging, sourceId: number, terms: Terms) {
  const { official } = staging;
  if (terms.hasOwnPartIds) await nameByPayment(tx, staging, sourceId);
  const booked = (since: number) =>
    sql`transfers where kind in ('refund', 'dispute') and source_id = ${sourceId} and effective_at >= ${new Date(since)}`;
  await tx.db.execute(sql`
    update ${official} o set key = part.payment from (
      select distinct fact ->> 'id' as id, (select external_id from payments where id = paid.payment_id) as payment
      from (select distinct payment_id from ${booked(terms.from - LOOK_BACK_MS)}) paid,
        lateral (select facts from notifications where payment_id = paid.payment_id offset 0) said,
        json_array_elements(facts -> 'payment' -> 'facts') fact
      where fact ->> 'kind' in ('refund', 'dispute')
    ) part
    where o.key = part.id and ${isOrphan}`);
  if (!terms.hasOwnPartIds) return;
  await tx.db.execute(sql`
    with orphans as (
      select line, kind, currency, amount, at, row_number() over (partition by kind, currency, amount order by at, line) as place
      from ${official} o where in_range and ${isOrphan}
    ), parts as (
      select *, row_number() over (partition by kind, currency, amount order by at) as place from (
        select kind, currency, amount, extract(epoch from coalesce(belongs_at, effective_at)) * 1000 as at,
          (select external_id from payments where id = payment_id) as payment
        from ${booked(terms.from)} and not reversal
      ) part
      where at >= ${terms.from} and (payment, kind, amount) not in (
        select key, kind, amount from ${official} where kind in ('refund', 'dispute'))
    )
    update ${official} o set key = payment from orphans join parts using (kind, currency, amount, place)
    where o.line = orphans.line and abs(orphans.at - parts.at) < ${SAME_REFUND_MS}`);
}
