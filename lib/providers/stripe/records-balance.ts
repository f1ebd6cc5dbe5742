// What a balance transaction moves besides a payment's own money.
import type Stripe from "stripe";
import type { PayoutItem, PayoutNews } from "@/db/formats/payouts";
import { SECOND_MS } from "@/lib/kernel/durations";
import type { BalanceMovement } from "../contract/facts";
import type { OfficialRecord } from "../contract/records";
import { isPart } from "../contract/row-types";
import { Fields } from "../toolkit/fields";
import { CATEGORIES, categoryOfType, isPaymentsBalance } from "./categories";
import { payoutNewsOf } from "./payout";
import { expanded, idOf, type StripeReader } from "./records-api";
import { paymentIdOf } from "./records-payment";
import { fromStripeUnits, stripeDigits } from "./units";

/** What the customer was charged or given back, in minor units of their own currency. */
export function customerSide({ source, amount, currency, exchange_rate }: Stripe.BalanceTransaction) {
  const object = expanded(source);
  if (object?.object !== "charge" && object?.object !== "refund" && object?.object !== "dispute") return undefined;
  if (object.currency === currency) return undefined;
  const own = object.currency.toUpperCase();
  // Before basil a partial capture moved the whole amount, and from basil on only the part. The rate tells which.
  const scale = 10 ** (stripeDigits(currency.toUpperCase()) - stripeDigits(own));
  const miss = (units: number) =>
    Math.min(...[1, scale].map((factor) => Math.abs(units * factor * (exchange_rate ?? 1) - Math.abs(amount))));
  const captured = object.object === "charge" ? object.amount_captured : object.amount;
  return {
    currency: own,
    units: Math.sign(amount) * (miss(captured) < miss(object.amount) ? captured : object.amount),
  };
}

/** The money has moved whatever a new category means, and the memo names it. */
const subjectOf = ({ reporting_category, type }: Stripe.BalanceTransaction) =>
  CATEGORIES.get(reporting_category) ?? CATEGORIES.get(categoryOfType(type)) ?? "adjustment";

/** A failure is told by the transaction that brings the money back, which may lie in other days. */
function payoutOf({ source, reporting_category }: Stripe.BalanceTransaction, items?: PayoutItem[]): PayoutNews {
  const payout = expanded(source);
  const news: PayoutNews = payout?.object === "payout" ? payoutNewsOf(new Fields({ ...payout })) : { id: idOf(source) };
  if (reporting_category === "payout_reversal") return { ...news, returned: true };
  const hasEnded = news.status === "failed" || news.status === "canceled";
  return { ...news, status: hasEnded ? undefined : news.status, failureReason: undefined, items };
}

function itemOf(transaction: Stripe.BalanceTransaction): PayoutItem {
  const { id, amount, fee, source } = transaction;
  const subject = subjectOf(transaction);
  const kind = subject === "capture" ? "payment" : isPart(subject) || subject === "fee" ? subject : "other";
  const spell = (units: number) => fromStripeUnits(BigInt(units), transaction.currency.toUpperCase());
  return { id, kind, payment: paymentIdOf(source), amount: spell(amount), fee: spell(fee) };
}

/** What the payout of this transaction carried. Stripe tells that of an automatic payout, once it has worked it out. */
export async function itemsOf({ sdk, pages }: StripeReader, own: Stripe.BalanceTransaction) {
  const payout = own.reporting_category === "payout" ? expanded(own.source) : undefined;
  if (payout?.object !== "payout" || payout.reconciliation_status !== "completed") return undefined;
  const items: PayoutItem[] = [];
  for await (const page of pages((paging) =>
    sdk.balanceTransactions.list({ ...paging, payout: payout.id, expand: ["data.source"] }),
  ))
    items.push(...page.filter(({ id }) => id !== own.id).map(itemOf));
  return items;
}

export function balanceRecord(
  transaction: Stripe.BalanceTransaction,
  items?: PayoutItem[],
): OfficialRecord | undefined {
  if (!isPaymentsBalance(transaction.balance_type)) return undefined;
  const { id, amount, fee, description, reporting_category: category } = transaction;
  const settled = transaction.currency.toUpperCase();
  const movements: BalanceMovement[] = [];
  function leave(suffix: string, kind: BalanceMovement["kind"], units: number, currency = settled): void {
    const common = { at: transaction.created * SECOND_MS, memo: description ?? category };
    if (units !== 0)
      movements.push({ id: id + suffix, kind, amount: fromStripeUnits(BigInt(units), currency), currency, ...common });
  }

  const kind = subjectOf(transaction);
  const customer = customerSide(transaction);
  if (!isPart(kind)) {
    leave("", kind, -amount);
    leave(":fee", "fee", fee);
  } else if (customer) {
    leave(":from", "conversion", customer.units, customer.currency);
    leave(":to", "conversion", -amount);
  }
  if (movements.length === 0) return undefined;
  if (kind === "payout" && movements[0]?.kind === "payout") movements[0].payout = payoutOf(transaction, items);
  const record = { ...transaction, source: expanded(transaction.source)?.id ?? transaction.source };
  return { recordId: id, type: "record.balance_transaction", record, reading: { movements } };
}
