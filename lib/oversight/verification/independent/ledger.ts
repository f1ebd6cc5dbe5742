// The checks in this folder read stored rows with SQL of their own, so that a fault in booking cannot hide itself.
import { sql, type SQL } from "drizzle-orm";

export const PAYMENT_PARTS = sql.raw("('payment', 'refund', 'dispute', 'fee')");

/** What a transfer adds to a source's balance, going by its accounts and not by its kind. */
export const INTO_BALANCE = sql.raw(
  "case 'provider_balance' when debit then amount when credit then -amount else 0 end",
);

/** The same for a payment's own transfers. Those of a bank transfer move the bank account instead. */
export const PAID_IN = sql.raw(
  "case when debit in ('provider_balance', 'bank') then amount when credit in ('provider_balance', 'bank') then -amount else 0 end",
);

/** One row: what the ledger has of a payment in one currency. */
export const bookedOf = (paymentId: SQL, currency: SQL) => sql`(
  select coalesce(sum(${PAID_IN}) filter (where kind = 'payment'), 0) as received,
    -coalesce(sum(${PAID_IN}) filter (where kind = 'refund'), 0) as refunded,
    -coalesce(sum(${PAID_IN}) filter (where kind = 'dispute'), 0) as disputed,
    -coalesce(sum(${PAID_IN}) filter (where kind = 'fee'), 0) as fees
  from transfers where payment_id = ${paymentId} and currency = ${currency})`;

/** What payments have given to an invoice. */
export const paidTo = (invoiceId: SQL) => sql`(
  select coalesce(sum(case when credit = 'invoices_settled' then amount else -amount end), 0)
  from transfers where invoice_id = ${invoiceId} and kind = 'invoice_allocation')`;

/** Whether an exception for this amount is open, or a person has taken it on themselves. */
export const isAnswered = (key: SQL, amount: SQL) => sql`exists (
  select from exceptions answer where answer.key = ${key} and answer.amount = ${amount}
    and (answer.status = 'open' or (not answer.cause_gone and answer.resolution not in ('adjusted', 'written_off')))
  offset 0)`;

/** Null unless the text is a UUID. */
export const asUuid = (text: SQL) =>
  sql`(case when ${text} ~* '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$' then ${text} end)::uuid`;

export const money = (amount: SQL, currency: SQL) => sql`trim_scale(${amount}) || ' ' || ${currency}`;
