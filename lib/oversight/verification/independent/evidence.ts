// A payment's transfers against its notifications' facts, without its row. Where the facts name each part, they give
// one figure. Where it takes judgement to tell which part a fact means, they give the least and the most it can be.
import { sql } from "drizzle-orm";
import { inStep, queryCheck } from "../contract/check";
import { money, PAID_IN, PAYMENT_PARTS } from "./ledger";

const FACTS = sql`
  select fact.* from news, json_to_recordset(news.said -> 'facts') fact(
    kind text, id text, status text, currency text, amount numeric, received numeric, released numeric, weight integer,
    moved boolean, stage numeric, follows boolean, "moneyApart" boolean, "standsIn" json, "takesBack" boolean, early boolean,
    at numeric, "asOf" numeric, "createdAt" numeric, "coversUntil" numeric)`;

/** When money was last said to have gone back, and when the payment itself last said that it had failed. */
const ENDINGS = sql`
  select max(coalesce("asOf", at)) filter (where "takesBack") as taken_back,
    max(coalesce("asOf", at)) filter (where weight is distinct from 0) as failed
  from facts where kind = 'status' and status in ('failed', 'expired', 'canceled')`;

/** The weightiest and latest word that it was paid, of those that nothing undid. */
const PAID = sql`
  select currency, coalesce(received, amount) as amount from facts, endings
  where kind = 'status' and status = 'paid'
    and (coalesce("asOf", at) <= taken_back or (early and at <= failed)) is not true
  order by coalesce(weight, 1) desc, coalesce("asOf", at) desc, 2 desc, facts.amount desc, currency collate "C" desc
  limit 1`;

/** Each capture, refund, dispute and fee as its last fact has it. One is `loose` if it may be another under a second name. */
const PARTS = sql`
  select distinct on (kind, id) kind, id, coalesce(currency, p.currency) as currency, moved, amount,
    min(coalesce("createdAt", at)) over part as first_heard,
    id = '' or bool_and(follows is true) over part or bool_or("standsIn" is not null) over part as loose
  from facts where kind in ('capture', 'refund', 'dispute', 'fee') window part as (partition by kind, id)
  order by kind, id, stage desc, at desc, moved desc, amount desc, facts.currency collate "C" desc nulls last`;

const SUMS_OF_PARTS = sql`
  with unclear as (
    select kind from parts group by kind having count(*) > 1 and bool_or(loose)
    union select kind from facts where "moneyApart"
  )
  select kind, currency, amount as low, amount as high from parts where moved and kind not in (table unclear)
  union all
  select kind, currency, least(amount, 0), greatest(amount, 0) from (
    select distinct kind, id, coalesce(currency, p.currency) as currency, amount from facts
    where moved and kind in (table unclear)
  ) stated`;

/** A running total holds the refunds that were known by then, and a released authorisation may look like one. */
const REFUNDS = sql`
  select greatest(known.low - released, total.low - released - failed, 0) as low,
    greatest(known.high, total.high + case when known.low = known.high then since else known.high end) as high
  from (
    select coalesce(sum(low), 0) as low, coalesce(sum(high), 0) as high from sums
    where kind = 'refund' and currency = p.currency
  ) known, (
    select min(amount) as low, max(amount) as high, min(least(coalesce("coversUntil", at), "asOf")) as until from facts
    where kind = 'refund_total' and at = (select max(at) from facts where kind = 'refund_total')
  ) total, lateral (
    select coalesce(sum(amount) filter (where moved and first_heard > until), 0) as since,
      coalesce(sum(amount) filter (where not moved), 0) as failed
    from parts where kind = 'refund'
  ) others, (select coalesce(max(released), 0) as released from facts) authorisation`;

/** Refunds, disputes and fees wait for their payment. They may stay when its money has gone back. */
const EXPECTED = sql`
  with captured as (
    select case when taken_back is null then low else 0 end as low, high from sums, endings
    where kind = 'capture' and currency = p.currency and not exists (table paid)
  ), money as (
    select exists (table paid) or exists (select from captured where low > 0) as came,
      exists (select from facts where (kind = 'status' and (status = 'paid' or "takesBack")) or kind = 'capture') as may_have_come
  )
  select 'payment' as kind, currency, amount as low, amount as high from paid
  union all
  select 'payment', p.currency, low, high from captured
  union all
  select kind, currency, case when came then low else least(low, 0) end, case when came then high else greatest(high, 0) end
  from money, (
    select kind, currency, low, high from sums where kind = 'fee' or (kind = 'dispute' and currency = p.currency)
    union all
    select 'refund', p.currency, low, high from (${REFUNDS}) refunds
  ) debits where may_have_come`;

/** After money went back, a payment that was reported in two currencies has no one currency to hold its parts to. */
const HAS_NO_CURRENCY = sql`(
  select count(distinct currency) > 1 and bool_or("takesBack" or early) is true from facts where kind = 'status')`;

const DIFFERENCE = sql`
  select format('The ledger has %s as %s; its evidence gives %s.', ${money(sql`sum(booked)`, sql`currency`)},
    case kind when 'payment' then 'received' when 'refund' then 'refunded' when 'dispute' then 'disputed' else 'fees' end,
    case when sum(low) = sum(high) then trim_scale(sum(low))::text else format('%s to %s', trim_scale(sum(low)), trim_scale(sum(high))) end)
  from (
    select kind, currency, low, high, 0 as booked from (${EXPECTED}) expected
    union all
    select kind, currency, 0, 0, case kind when 'payment' then added else -added end from booked
  ) sides where not ${HAS_NO_CURRENCY} or (kind = 'payment' and exists (table paid))
  group by kind, currency having sum(booked) not between sum(low) and sum(high) order by kind, currency limit 1`;

/** An alias may be shared by two payments that each have an id of their own, but not with one that only stands in. */
const TWIN = sql`
  select format('It is booked a second time, as payment %s.', other.external_id)
  from (
    select said ->> 'id' as name, true as is_own from news
    union
    select json_array_elements_text(said -> 'aliases'), false from news
  ) names, lateral (
    select id, external_id from payments where external_id = name and source_id + 0 = p.source_id and id <> p.id offset 0
  ) other
  where name <> p.external_id and (select sum(added) from booked where kind = 'payment') > 0
    and (select sum(${PAID_IN}) from transfers where payment_id = other.id and kind = 'payment') > 0
    and (is_own or (select bool_and(facts #>> '{payment,provisional}' is not distinct from 'true') from notifications where payment_id = other.id))
  limit 1`;

export const evidenceCheck = queryCheck(
  "What each payment adds to its source's balance is what its notifications say, counted once.",
  (cursor, only) => sql`
    select p.id as cursor, 'Payment ' || p.external_id as record, '/payments/' || p.id as link, (
      with news as materialized (select facts -> 'payment' as said from notifications where payment_id = p.id),
        booked as materialized (
          select kind, currency, source_id, ${PAID_IN} as added from transfers
          where payment_id = p.id and kind in ${PAYMENT_PARTS}
        ),
        facts as (${FACTS}), endings as (${ENDINGS}), paid as (${PAID}), parts as (${PARTS}), sums as (${SUMS_OF_PARTS})
      select coalesce(
        (select 'Some of it is booked to another source.' from booked where source_id <> p.source_id limit 1),
        (${DIFFERENCE}),
        (${TWIN}))
    ) as fault
    from payments p where ${inStep(sql`p.id`, cursor, only)} order by p.id`,
  "payment",
);
