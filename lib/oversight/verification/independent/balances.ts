import { sql, type SQL } from "drizzle-orm";
import type { Finding } from "@/db/schema/verifications";
import { inStep, queryCheck, ROWS_PER_STEP, type Check } from "../contract/check";
import { asUuid, INTO_BALANCE, money, PAYMENT_PARTS } from "./ledger";

/** Nearly all are a payment's or a wallet's, which one look at the row tells. */
const TRANSFERS_PER_STEP = 20 * ROWS_PER_STEP;

/** Whether a notification says that so much left the balance under this id. A null amount fits any. */
const states = (notificationId: SQL, movementId: SQL, amount: SQL, currency: SQL) => sql`exists (
  select from notifications, json_to_recordset(facts -> 'movements') said(id text, amount numeric, currency text)
  where notifications.id = ${notificationId} and said.id = ${movementId}
    and (${amount} is null or (said.amount = ${amount} and (said.currency = ${currency} or said.amount = 0))))`;

const MOVEMENT_ID = sql`coalesce(substring(t.key from '^balance:\\d+:(.*)$'), substring(t.key from '^corrected:balance:\\d+:(.*):\\d+:\\d+$'))`;
/** The decision's id; under 0.1.0, its exception's. */
const KEY_SUBJECT = asUuid(sql`split_part(t.key, ':', 3)`);

/** The other checks hold each payment, movement and decision to its transfers. This one finds a transfer of none. */
const IS_ACCOUNTED_FOR = sql`case
  when t.payment_id is not null and t.kind in ${PAYMENT_PARTS} then true
  when t.key like 'proposal:%' then exists (
    select from decisions d where (d.id = ${KEY_SUBJECT} or d.exception_id = ${KEY_SUBJECT})
      and starts_with(t.key || ':', d.transfer_key || ':') and d.account = 'provider_balance' and d.source_id = t.source_id
    offset 0)
  when t.key like 'recorded:%' then exists (
    select from proposals where id = t.id and kind = 'record_movement' and status in ('approved', 'unreviewed') offset 0)
  else exists (select from movements where external_id = ${MOVEMENT_ID} and source_id = t.source_id offset 0)
    or ${states(sql`t.notification_id`, MOVEMENT_ID, sql`(case when t.key like 'balance:%' then -t.added end)`, sql`t.currency`)}
end`;

export const balancesCheck: Check = {
  claim: "Each ledger entry on a source's balance comes from a payment, a movement, an entry by hand or a decision.",
  kind: "transfer",
  async step({ db }, cursor, only) {
    const [stretch] = await db.execute<{ seen: number; last: string; checked: number; findings: Finding[] }>(sql`
      select count(*)::integer as seen, max(t.id::text collate "C") as last, count(*) filter (where added <> 0)::integer as checked,
        coalesce(json_agg(json_build_object(
          'record', 'Ledger entry ' || t.key,
          'link', '/ledger/journal?mode=' || t.mode || '&kind=' || t.kind,
          'fault', format('It changes a source''s balance by %s, and nothing accounts for it.', ${money(sql`added`, sql`t.currency`)})
        )) filter (where case when added <> 0 then not ${IS_ACCOUNTED_FOR} end), '[]') as findings
      from (
        select *, ${INTO_BALANCE} as added from transfers where ${inStep(sql`id`, cursor, only)} order by id limit ${TRANSFERS_PER_STEP}
      ) t`);
    const { seen = 0, last, checked = 0, findings = [] } = stretch ?? {};
    return { checked, findings, next: seen < TRANSFERS_PER_STEP ? undefined : last };
  },
};

/** One that a statement gave another id has transfers under its earlier id. The check above holds those to their evidence. */
export const movementsCheck = queryCheck(
  "Each payout, account fee and other movement is booked as its latest evidence states it.",
  (cursor) => {
    const [sourceId, externalId] = cursor ? (JSON.parse(cursor) as [number, string]) : [0, ""];
    const [stated, booked] = [money(sql`m.amount`, sql`m.currency`), money(sql`ledger.amount`, sql`m.currency`)];
    return sql`
      select json_build_array(m.source_id, m.external_id)::text as cursor, 'Movement ' || m.external_id as record,
        '/ledger/journal?mode=' || s.mode || '&source=' || s.slug || '&kind=' || m.kind as link,
        case
          when ledger.revisions = m.revision + 1 and ledger.amount <> m.amount then format('It is of %s; the ledger has %s.', ${stated}, ${booked})
          when ledger.revision = m.revision and ledger.notification_id is not null
            and not ${states(sql`ledger.notification_id`, sql`m.external_id`, sql`m.amount`, sql`m.currency`)}
            then format('It is booked with %s, which its notification does not say.', ${stated})
        end as fault
      from movements m
      join sources s on s.id = m.source_id
      cross join lateral (select 'corrected:balance:' || m.source_id || ':' || m.external_id) corrections(prefix)
      cross join lateral (
        select count(distinct revision) as revisions, max(revision) as revision,
          -coalesce(sum(${INTO_BALANCE}) filter (where currency = m.currency), 0) as amount,
          (array_agg(notification_id order by revision desc))[1] as notification_id
        from (
          select *, 0 as revision from transfers
          where key in ('balance:' || m.source_id || ':' || m.external_id, 'recorded:' || m.source_id || substring(m.external_id from '^recorded(:.*)$'))
          union all
          select *, split_part(key, ':', -2)::integer from transfers
          where key > prefix || ':' and key < prefix || ';' and substr(key, length(prefix) + 1) ~ '^:\\d+:\\d+$'
        ) own
      ) ledger
      where (m.external_id, m.source_id) > (${externalId}, ${sourceId}::integer) order by m.external_id, m.source_id`;
  },
);
