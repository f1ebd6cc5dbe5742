// Finds the payments of rows that name only a charge which is unknown here.
import { sql } from "drizzle-orm";
import type { Terms } from "@/db/formats/official";
import type { Transaction } from "@/lib/kernel/context";
import { HOUR_MS } from "@/lib/kernel/durations";
import { createStaged, type Staging } from "./staging";

const SAME_PAYMENT_MS = HOUR_MS;

/** An earlier record that named both the charge and its payment has left a gap, which the row must not double. */
export async function followGapsOfCharges(tx: Transaction, { official }: Staging, sourceId: number) {
  await tx.db.execute(sql`
    update ${official} o set key = named.external_id from (
      select external_id, coalesce(
        official #>> '{entries,0,alias}', official #>> '{records,0,reading,payment,aliases,0}'
      ) as charge
      from gaps where source_id = ${sourceId} and not healed and kind in ('missing_here', 'status_differs')
    ) named
    where o.key = named.charge and o.alias = o.key and named.external_id <> o.key
      and not exists (select from payments where external_id = o.key and source_id = ${sourceId})`);
}

/**
 * Among the payments that are known here only from their checkout. The two share no id, so they are paired by currency, amount and time. The charge's id is dropped: kept as an alias,
 * a wrong pairing would one day merge two payments.
 */
export async function pairBareCharges(tx: Transaction, staging: Staging, sourceId: number, { from, to }: Terms) {
  const { official, unpaired } = staging;
  const ofTheSource = sql`source_id = ${sourceId} and merged_into is null`;
  const count = await createStaged(
    tx,
    staging,
    "unpaired",
    sql`as
    select external_id as id, false as is_row, currency, received as amount, (extract(epoch from paid_at) * 1000)::bigint as at
    from (
      select * from payments where ${ofTheSource} and status = 'paid'
        and coalesce(paid_at, created_at) between ${new Date(from - SAME_PAYMENT_MS)} and ${new Date(to + SAME_PAYMENT_MS)}
        and not exists (select from ${official} where key = external_id) offset 0
    ) unlisted
    where (
      select bool_and(origin in ('webhook', 'listed') and coalesce(fact ->> 'weight', '1') = '0')
      from notifications, json_array_elements(facts -> 'payment' -> 'facts') fact
      where payment_id = unlisted.id and fact ->> 'status' = 'paid'
    )`,
  );
  if (count === 0) return;
  await tx.db.execute(sql`
    insert into ${unpaired} select key, true, currency, amount, at from ${official}
    where alias = key and kind in ('payment', 'capture') and status = 'paid'
      and not exists (select from payments where external_id = key and ${ofTheSource})`);
  // A charge comes just before its checkout ends, so in order of time they nest as brackets do.
  await tx.db.execute(sql`
    with nested as (
      select *, (not is_row)::integer + sum(case when is_row then 1 else -1 end)
        over (partition by currency, amount order by at, not is_row, id) as depth
      from ${unpaired}
    ), pairs as (
      select id, is_row, lead(id) over alike as payment, lead(at) over alike - at as apart
      from nested window alike as (partition by currency, amount, depth order by at, not is_row, id)
    )
    update ${official} set key = payment, alias = null from pairs
    where key = pairs.id and is_row and apart < ${SAME_PAYMENT_MS}`);
}
