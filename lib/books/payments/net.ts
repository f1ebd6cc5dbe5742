import type { Micros } from "@/db/micros";
import type { BalancePart } from "@/db/schema/decisions";
import type { Payment } from "@/db/schema/payments";
import { sumOf } from "@/lib/kernel/money/amount";
import { holdingsOf } from "./difference";

/** What some parts of a payment add to its source's balance in one currency. One that is unknown adds nothing. */
export function netOf(payment: Payment | undefined, parts: BalancePart[], inCurrency: string): Micros {
  const counted = (payment ? holdingsOf(payment) : []).filter(
    ({ kind, currency }) => currency === inCurrency && parts.includes(kind),
  );
  return sumOf(counted.map(({ kind, amount }) => (kind === "payment" ? amount : -amount)));
}

/** Then no amount in `inCurrency` explains those parts: it would count the payment a second time. */
export const isPaidInOtherCurrency = (
  payment: Payment | undefined,
  parts: BalancePart[],
  inCurrency: string,
): boolean =>
  payment !== undefined && payment.received > 0n && payment.currency !== inCurrency && parts.includes("payment");
