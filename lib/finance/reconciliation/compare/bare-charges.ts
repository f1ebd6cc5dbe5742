// Finds the payments of rows that name only a charge, among those that are known here only from their checkout.
import { sql } from "drizzle-orm";
import type { Terms } from "@/db/formats/official";
import type { Transaction } from "@/lib/kernel/context";
import { HOUR_MS } from "@/lib/kernel/durations";
import type { Staging } from "./staging";

const SAME_PAYMENT_MS = HOUR_MS;
/** Each round pairs neighbours in time, which makes neighbours of those that lay around them. */
const MAX_ROUNDS = 20;

/**
 * The two share no id, so they are paired by currency, amount and time. The charge's id is dropped: kept as an alias,
 * a wrong pairing would one day merge two payments.
 */
export async function pairBareCharges(tx: Transaction, staging: Staging, sourceId: number, { from, to }: Terms) {
  const { official, unpaired } = staging;
  const ofTheSource = sql`source_id = ${sourceId} and merged_into is null`;
  const { count } = await tx.db.execute(sql`
    create unlogged table ${unpaired} as
    select external_id as id, false as is_row, currency, received as amount, (extract(epoch from paid_at) * 1000)::bigint as at
    from (
      select * from payments where ${ofTheSource} and status = 'paid'
        and coalesce(paid_at, created_at) between ${new Date(from - SAME_PAYMENT_MS)} and ${new Date(to + SAME_PAYMENT_MS)}
        and not exists (select from ${official} where key = external_id) offset 0
    ) unlisted
    where (
      select bool_and(origin = 'webhook' and coalesce(fact ->> 'weight', '1') = '0')
      from notifications, json_array_elements(facts -> 'payment' -> 'facts') fact
      where payment_id = unlisted.id and fact ->> 'status' = 'paid'
    )`);
  if (count === 0) return;
  await tx.db.execute(sql`
    insert into ${unpaired} select key, true, currency, amount, at from ${official}
    where alias = key and kind in ('payment', 'capture') and status = 'paid'
      and not exists (select from payments where external_id = key and ${ofTheSource})`);
  for (let round = 0, paired = 1; paired > 0 && round < MAX_ROUNDS; round++)
    ({ count: paired } = await tx.db.execute(sql`
      with spaced as (
        select *, lead(id) over alike as next,
          case when lead(is_row) over alike <> is_row then lead(at) over alike - at end as apart
        from ${unpaired} window alike as (partition by currency, amount order by at, id)
      ), pairs as (
        select case when is_row then id else next end as charge, case when is_row then next else id end as payment
        from (
          select *, lag(apart) over alike as before, lead(apart) over alike as after
          from spaced window alike as (partition by currency, amount order by at, id)
        ) neighbours
        where apart < ${SAME_PAYMENT_MS} and (before <= apart) is not true and (after < apart) is not true
      ), taken as (
        delete from ${unpaired} where id in (select charge from pairs union all select payment from pairs)
      )
      update ${official} set key = payment, alias = null from pairs where key = charge`));
}
