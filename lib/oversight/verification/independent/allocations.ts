// A top-up's payment belongs to that wallet. Of any other, decisions with an amount are served first, from the oldest,
// and the newest without one takes the rest. What is still left goes to the wallet that it names, else to its invoice.
// A bank transfer states its shares instead, which are served in their order.
import { sql, type SQL } from "drizzle-orm";
import { UNUSUAL_DIGITS } from "@/lib/kernel/money/currencies";
import { inStep, queryCheck } from "../contract/check";
import { asUuid, bookedOf, isAnswered, money } from "./ledger";

const spell = (amount: SQL) => money(amount, sql`p.currency`);

const DIGITS = sql`coalesce((${JSON.stringify(UNUSUAL_DIGITS)}::text::jsonb ->> p.currency)::integer, 2)`;

/** A wallet is not given the share that is tax. */
const beforeTax = (amount: SQL) =>
  sql`greatest(${amount} - coalesce(round(${amount} * p.tax / nullif(p.came, 0), ${DIGITS}), 0), 0)`;

const PAYMENTS = sql`
  select payments.*, s.mode, booked.received as came, greatest(booked.received - booked.refunded - booked.disputed, 0) as kept,
    coalesce(coalesce(paid_at, payments.created_at) < s.books_start_at, false) as is_history,
    top_up.id is not null as has_top_up,
    case when top_up.source_id = s.id and top_up.currency = payments.currency and booked.received > 0
      and (top_up.credited is null or top_up.payment_id = payments.id) then top_up.wallet_id end as top_up_wallet_id
  from payments
  cross join lateral (select id, mode, books_start_at from sources where id = payments.source_id offset 0) s
  cross join lateral ${bookedOf(sql`payments.id`, sql`payments.currency`)} booked
  left join lateral (select * from top_ups where id = ${asUuid(sql`top_up_key`)} offset 0) top_up on true`;

const ALLOCATED = sql`
  select coalesce(invoice_id, wallet_id) as target, sum(case when debit = 'collections' then amount else -amount end) as amount
  from transfers where payment_id = p.id and kind in ('invoice_allocation', 'wallet_allocation', 'top_up') group by 1`;

const PLACEMENTS = sql`
  select *, currency = p.currency and p.top_up_wallet_id is null
    and (select status from invoices where id = invoice_id) is distinct from 'canceled' as can_take
  from decisions where payment_id = p.id and kind in ('match', 'credit') and reversed_at is null`;

/** `taken` is what a decision uses of the payment, and `share` what its invoice or wallet gets of that. */
const DECIDED = sql`
  select id, coalesce(invoice_id, wallet_id) as target, taken,
    case when kind = 'credit' and amount is null then ${beforeTax(sql`taken`)} else taken end as share
  from (
    select *, greatest(least(amount, p.kept - coalesce(sum(coalesce(amount, p.kept)) over earlier, 0)), 0) as taken
    from placements where can_take
    window earlier as (order by case when amount is not null then id end, id desc rows between unbounded preceding and 1 preceding)
  ) served`;

const ACCEPTANCES = sql`
  select standing from decisions where payment_id = p.id and kind = 'acceptance' and exception_kind = 'wallet_not_credited'`;

/** No row unless the payment names a wallet and is no top-up's. Its `id` is null if that wallet may not be credited. */
const NAMED_WALLET = sql`
  select (
    select case when currency = p.currency and (imported and p.paid_at < created_at) is not true and not exists (${ACCEPTANCES}) then id end
    from wallets where mode = p.mode and (reference = p.wallet_reference or id = ${asUuid(sql`p.wallet_reference`)})
    order by reference = p.wallet_reference limit 1
  ) as id where p.wallet_reference is not null and not p.has_top_up and p.came > 0`;

/**
 * A wallet that was made after its payment is credited a little later, and until then the exception is open. A payment
 * from before the books start credits nothing, unless that day was set afterwards. In both cases either state is right.
 */
const WALLET = sql`coalesce(p.top_up_wallet_id, (
  select id from named_wallet where case
    when p.is_history or (select status from exceptions where key = 'wallet_not_credited:' || p.id) = 'open'
      then (select amount from allocated where target = named_wallet.id) > (select coalesce(sum(share), 0) from decided where target = named_wallet.id)
    else true
  end))`;

const REST = sql`
  select amount, wallet_id, invoice.id as invoice_id, invoice.currency as invoice_currency
  from (select p.kept - coalesce(sum(taken), 0) as amount, ${WALLET} as wallet_id from decided) undecided
  left join lateral (
    select id, currency from invoices where reference = p.reference and mode = p.mode and status <> 'canceled' and wallet_id is null
      and p.shares is null offset 0
  ) invoice on true`;

const STATED = sql`
  select id as target, greatest(least(part.amount, rest.amount - coalesce(sum(part.amount) over earlier, 0)), 0) as share
  from rest, rows from (json_to_recordset(p.shares) as (id uuid, amount numeric)) with ordinality part(id, amount, place)
  where (select status from invoices where id = part.id) is distinct from 'canceled'
  window earlier as (order by place rows between unbounded preceding and 1 preceding)`;

const MISPLACED = sql`
  select format('%s has %s of it; its facts and decisions give %s.',
    coalesce((select 'Invoice ' || reference from invoices where id = sides.target), (select 'Wallet ' || reference from wallets where id = sides.target)),
    ${spell(sql`sum(booked)`)}, ${spell(sql`sum(due)`)})
  from (
    select target, amount as booked, 0 as due from allocated
    union all
    select target, 0, share from decided
    union all
    select target, 0, share from (${STATED}) stated
    union all
    select wallet_id, 0, ${beforeTax(sql`amount`)} from rest where wallet_id is not null
    union all
    select invoice_id, 0, amount from rest where invoice_currency = p.currency
  ) sides group by target having sum(booked) <> sum(due) order by target limit 1`;

const MISSTATED = sql`
  select format('Its %s stands at %s, and should at %s.', kind, ${spell(sql`standing`)}, ${spell(sql`coalesce(share, 0)`)})
  from placements left join decided using (id) where standing <> coalesce(share, 0) limit 1`;

const UNTOLD = sql`
  select case
    when not p.is_history and exists (select from named_wallet where id is null)
      and not ${isAnswered(sql`'wallet_not_credited:' || p.id`, sql`rest.amount`)} and rest.amount not in (${ACCEPTANCES})
      then format('%s was not credited to the wallet that it names, and no exception says so.', ${spell(sql`amount`)})
    when invoice_currency <> p.currency and not ${isAnswered(sql`'invoice-currency:' || p.id`, sql`rest.amount`)}
      then format('%s came for an invoice in another currency, and no exception says so.', ${spell(sql`amount`)})
  end from rest where amount > 0`;

export const allocationsCheck = queryCheck(
  "Each payment's money is in the invoices and wallets where its facts and people's decisions put it.",
  (cursor, only) => sql`
    select p.id as cursor, 'Payment ' || p.external_id as record, '/payments/' || p.id as link, (
      with allocated as (${ALLOCATED}), placements as (${PLACEMENTS}), decided as (${DECIDED}),
        named_wallet as (${NAMED_WALLET}), rest as (${REST})
      select case
        when p.merged_into is not null and exists (table placements)
          then 'It was merged into another payment, and a match or a credit stayed behind.'
        when exists (select from invoices where reference = p.reference and matching offset 0) then null
        else coalesce((${MISPLACED}), (${MISSTATED}), (${UNTOLD}))
      end
    ) as fault
    from (${PAYMENTS} where ${inStep(sql`payments.id`, cursor, only)} order by payments.id offset 0) p order by p.id`,
  "payment",
);
