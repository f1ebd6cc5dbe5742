// Which payments pay an order a second time. It is pure.
import type { Micros } from "@/db/micros";
import type { Payment } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { keptOf } from "@/lib/books/payments/change";
import { DAY_MS } from "@/lib/kernel/durations";
import { groupBy } from "@/lib/kernel/grouping";
import { least } from "@/lib/kernel/money/amount";

export const DOUBLE_WITHIN_MS = DAY_MS;

export interface Sourced {
  payment: Payment;
  source: Source;
}

export interface Double extends Sourced {
  first: Sourced;
  amount: Micros;
}

/** Its money is still here, and no invoice or wallet has taken it. An invoice that takes too much says so itself. */
export const mayBeDouble = (payment: Payment, source: Source): boolean =>
  !source.referencesRepeat &&
  payment.reference !== null &&
  payment.paidAt !== null &&
  payment.allocated === 0n &&
  keptOf(payment) > 0n;

export const paidTime = ({ paidAt }: Payment): number => paidAt?.getTime() ?? 0;

/** The payment before `index` that it repeats: the nearest, unless an earlier one has more of its money left. */
function repeatedBy(inOrder: Sourced[], index: number, second: Payment): Sourced | undefined {
  let found: Sourced | undefined;
  for (let earlier = index - 1; earlier >= 0; earlier--) {
    const candidate = inOrder[earlier];
    if (!candidate || paidTime(second) - paidTime(candidate.payment) > DOUBLE_WITHIN_MS) break;
    // Two sources that hear from one account hold the same payment.
    if (candidate.payment.externalId === second.externalId) continue;
    if (!found || keptOf(candidate.payment) > keptOf(found.payment)) found = candidate;
    if (keptOf(found.payment) >= keptOf(second)) break;
  }
  return found;
}

export function findDoubles(rows: Sourced[]): Double[] {
  const orders = groupBy(
    rows.filter(({ payment, source }) => mayBeDouble(payment, source)),
    ({ payment, source }) => `${source.mode} ${payment.currency} ${payment.received} ${payment.reference}`,
  );
  return [...orders.values()].flatMap((same) => {
    const inOrder = same.toSorted(
      (a, b) => paidTime(a.payment) - paidTime(b.payment) || (a.payment.id < b.payment.id ? -1 : 1),
    );
    return inOrder.flatMap((second, index) => {
      const first = repeatedBy(inOrder, index, second.payment);
      return first ? { ...second, first, amount: least(keptOf(first.payment), keptOf(second.payment)) } : [];
    });
  });
}
