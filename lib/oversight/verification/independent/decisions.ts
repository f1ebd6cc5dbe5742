// A difference is what must be debited to its account to make that right. It is worked out here from the gap, the
// invoice or the facts, and the ledger: never from what the decision itself remembers of it.
import { sql, type SQL } from "drizzle-orm";
import { BEFORE_ANY_ID, queryCheck } from "../contract/check";
import { bookedOf, isAnswered, money, paidTo } from "./ledger";

const spell = (amount: SQL) => money(amount, sql`d.currency`);

/** What one side of a gap says that a payment adds to the balance, part by part. Null where it says nothing. */
const figuresOf = (side: SQL) => sql`(
  select case when ${side} ->> 'status' = 'paid' then (${side} ->> 'amount')::numeric when ${side} ->> 'status' is not null then 0 end,
    (${side} ->> 'refunded')::numeric, (${side} ->> 'disputed')::numeric,
    case when json_typeof(${side} -> 'fees') = 'array' then (
      select coalesce(sum(amount), 0) from json_to_recordset(${side} -> 'fees') fee(currency text, amount numeric)
      where currency = g.currency
    ) end)`;

const PAYMENT_OF_GAP = sql`(
  select id from payments where external_id = g.external_id and source_id + 0 = g.source_id and merged_into is null
  union all
  select id from payment_aliases alias join payments on id = payment_id
  where alias = g.external_id and alias.source_id = g.source_id and not shared and merged_into is null
  limit 1)`;

/** Only the figures on which the sides differed count: a later refund does not bear on the adjustment of an amount. */
const stillDiffers = (figure: "received" | "refunded" | "disputed" | "fees") =>
  sql.raw(
    `case when theirs.${figure} <> coalesce(ours.${figure}, 0) then theirs.${figure} - booked.${figure} else 0 end`,
  );

/** By all the adjustments of its difference. */
const EXPLAINED = sql`(
  select sum(case side when 'debit' then standing else -standing end) from decisions
  where follows and (invoice_id = d.invoice_id or (d.invoice_id is null and exception_id = d.exception_id)))`;

/**
 * What a gap's refunds and disputes differed by. Sums cannot tell whether later news was of those or of new ones, so
 * once the payment's parts or sums have changed, each may have shrunk to anything down to nothing.
 */
const CLAIMED = sql`(
  select coalesce(sum(least(-surplus, floor)), 0), coalesce(sum(greatest(-surplus, floor)), 0)
  from json_to_recordset(g.claims -> 'own') claim(surplus numeric), lateral (
    select case when (booked.received, booked.refunded, booked.disputed)
        = (coalesce(ours.received, 0), coalesce(ours.refunded, 0), coalesce(ours.disputed, 0))
      and (g.claims -> 'seen')::jsonb = coalesce((select parts::jsonb from payments where id = ${PAYMENT_OF_GAP}), 'null')
    then -surplus else 0 end) news(floor))`;

const OF_GAP = sql`(
  select case
    when g.healed or g.currency <> d.currency then 0
    when g.kind = 'listed_twice' then g.amount
    when g.kind in ('row_unplaced', 'total_differs')
      then (g.sides #>> '{official,amount}')::numeric - coalesce((g.sides #>> '{ours,amount}')::numeric, 0)
    when g.kind = 'missing_at_provider' then booked.refunded + booked.disputed + booked.fees - booked.received
    when g.claims is null then summed - ${stillDiffers("refunded")} - ${stillDiffers("disputed")}
    else least(greatest(${EXPLAINED}, summed + claimed.low), summed + claimed.high)
  end
  from gaps g,
    lateral ${figuresOf(sql`g.sides -> 'official'`)} theirs(received, refunded, disputed, fees),
    lateral ${figuresOf(sql`g.sides -> 'ours'`)} ours(received, refunded, disputed, fees),
    lateral ${bookedOf(PAYMENT_OF_GAP, sql`g.currency`)} booked,
    lateral ${CLAIMED} claimed(low, high),
    lateral (select ${stillDiffers("received")}
      - case when g.kind = 'fee_differs' or g.sides #>> '{ours,status}' is distinct from 'paid' or ours.fees <> 0
        then ${stillDiffers("fees")} else 0 end) others(summed)
  where g.exception_id = d.exception_id)`;

const OF_EXCESS_REFUND = sql`(
  select case when refunded > 0 then least(received - refunded - disputed, 0) else 0 end
  from ${bookedOf(sql`d.payment_id`, sql`d.currency`)} booked)`;

/** A refund or a dispute in another currency than its payment's is not booked. */
const OF_FOREIGN_PART = sql`(
  select -sum(amount) from (
    select max(fact.amount) as amount from payments p join notifications n on n.payment_id = p.id,
      json_to_recordset(n.facts #> '{payment,facts}') fact(kind text, id text, currency text, amount numeric, moved boolean)
    where p.id = d.payment_id and fact.moved and fact.kind <> 'fee' and fact.currency = d.currency and fact.currency <> p.currency
    group by fact.kind, fact.id) parts)`;

const OF_SHORT_PAYOUT = sql`(
  select least(sum(arrival.amount) - case when p.ended_at is null then p.amount else 0 end, 0)
  from exceptions e join payouts p on p.id::text = split_part(e.key, ':', 2) join payout_arrivals arrival on payout_id = p.id
  where e.id = d.exception_id group by p.id)`;

/** Whether these two are differences at all is the signer's word, for as long as no evidence ends the doubt. */
const OF_SECOND_BOOKING = sql`(
  select -received from ${bookedOf(sql`d.payment_id`, sql`d.currency`)} booked
  where not exists (select from notifications where payment_id = d.payment_id and origin = 'webhook'))`;

const OF_UNBOOKED_CHARGE = sql`(
  select -(movement #>> '{unclearCharge,amount}')::numeric
  from exceptions e join notifications n on n.source_id = e.source_id and n.payment_id is null,
    json_array_elements(n.facts -> 'movements') movement
  where e.id = d.exception_id and movement -> 'unclearCharge' is not null
    and not exists (select from movements where external_id = (movement ->> 'id') || ':charge' and source_id = e.source_id)
    and e.key = 'charge:' || e.source_id || ':' || (movement ->> 'id')
  order by n.id desc limit 1)`;

const DIFFERENCE = sql`coalesce(case
  when d.invoice_id is not null then (select ${paidTo(sql`d.invoice_id`)} - amount from invoices where id = d.invoice_id)
  when d.exception_kind = 'over_refunded' then ${OF_EXCESS_REFUND}
  when d.exception_kind = 'currency_differs' then ${OF_FOREIGN_PART}
  when d.exception_kind = 'payment_unclear' then ${OF_SECOND_BOOKING}
  when d.exception_kind = 'charge_unclear' then ${OF_UNBOOKED_CHARGE}
  when d.exception_kind = 'payout_short' then ${OF_SHORT_PAYOUT}
  else ${OF_GAP}
end, 0)`;

/** What an invoice's adjustments leave is checked with the invoice. */
const FAULT_OF_FIT = sql`(
  select case
    when difference = 0 or (difference > 0) <> (d.side = 'debit')
      then format('It stands at %s, but the difference that it explained is gone.', ${spell(sql`d.standing`)})
    when abs(explained) > abs(difference)
      then format('%s is adjusted or written off, but the difference is %s.', ${spell(sql`abs(explained)`)}, ${spell(sql`abs(difference)`)})
    when explained <> difference and d.invoice_id is null and d.exception_kind <> 'currency_differs'
      and not ${isAnswered(sql`(select key from exceptions where id = d.exception_id)`, sql`abs(difference - explained)`)}
      then format('It leaves %s unexplained, and no exception says so.', ${spell(sql`abs(difference - explained)`)})
  end from (select ${DIFFERENCE} as difference, ${EXPLAINED} as explained offset 0) figures)`;

/** What its transfers do to its account, on its side. */
const POSTED = sql`(
  select coalesce(sum(case d.account when debit then amount when credit then -amount end), 0) * case d.side when 'debit' then 1 else -1 end
  from transfers where key >= d.transfer_key and key < d.transfer_key || ';' and currency = d.currency)`;

const GRANTED = sql`(
  select coalesce(sum(case when credit = 'wallets' then amount else -amount end), 0) from transfers
  where key = 'proposal:' || d.reversal_id or id = d.id)`;

/** Matches and credits are checked with their payments. One that came from an upgrade is judged at the next start. */
export const decisionsCheck = queryCheck(
  "Each decision's ledger entries add up to its current amount, and each adjustment or write-off still has its difference.",
  (cursor) => sql`
    select d.id as cursor, format('%s of %s', replace(initcap(d.kind), '_O', '-o'), ${spell(sql`d.amount`)}) as record,
      '/decisions/' || d.id as link,
      case
        when posted <> d.standing then format('It stands at %s; the ledger has %s.', ${spell(sql`d.standing`)}, ${spell(sql`posted`)})
        when d.kind = 'grant' or d.standing = 0 or d.unchecked then null
        when d.follows then ${FAULT_OF_FIT}
        when d.account in ('provider_balance', 'invoices_settled') and not ${isAnswered(sql`'decision:' || d.id`, sql`d.standing`)}
          then 'It is tied to no difference, and no exception says so.'
      end as fault
    from decisions d, lateral (select case d.kind when 'grant' then ${GRANTED} else ${POSTED} end as posted offset 0) ledger
    where d.id > ${cursor ?? BEFORE_ANY_ID} and d.kind in ('adjustment', 'write_off', 'grant') order by d.id`,
);
