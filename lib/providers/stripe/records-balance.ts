// What a balance transaction moves besides a payment's own money.
import type Stripe from "stripe";
import { SECOND_MS } from "@/lib/kernel/durations";
import type { BalanceMovement } from "../contract/facts";
import type { OfficialRecord } from "../contract/records";
import { isPart } from "../contract/row-types";
import { CATEGORIES, categoryOfType, isPaymentsBalance } from "./categories";
import { expanded } from "./records-api";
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

export function balanceRecord(transaction: Stripe.BalanceTransaction): OfficialRecord | undefined {
  if (!isPaymentsBalance(transaction.balance_type)) return undefined;
  const { id, amount, fee, description, reporting_category: category } = transaction;
  const settled = transaction.currency.toUpperCase();
  const movements: BalanceMovement[] = [];
  function leave(suffix: string, kind: BalanceMovement["kind"], units: number, currency = settled): void {
    const common = { at: transaction.created * SECOND_MS, memo: description ?? category };
    if (units !== 0)
      movements.push({ id: id + suffix, kind, amount: fromStripeUnits(BigInt(units), currency), currency, ...common });
  }

  // The money has moved whatever a new category means, and the memo names it.
  const kind = CATEGORIES.get(category) ?? CATEGORIES.get(categoryOfType(transaction.type)) ?? "adjustment";
  const customer = customerSide(transaction);
  if (!isPart(kind)) {
    leave("", kind, -amount);
    leave(":fee", "fee", fee);
  } else if (customer) {
    leave(":from", "conversion", customer.units, customer.currency);
    leave(":to", "conversion", -amount);
  }
  if (movements.length === 0) return undefined;
  const record = { ...transaction, source: expanded(transaction.source)?.id ?? transaction.source };
  return { recordId: id, type: "record.balance_transaction", record, reading: { movements } };
}
