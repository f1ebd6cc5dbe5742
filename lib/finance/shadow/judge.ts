// Holds one order against its payments. Pure.
import type { Micros } from "@/db/micros";
import type { Payment } from "@/db/schema/payments";
import type { ShadowComparison, ShadowGap, ShadowOrder } from "@/db/schema/shadow";
import { spellAmount } from "@/lib/kernel/money/amount";
import { endOf } from "./lists";

export type Paid = Pick<Payment, "id" | "sourceId" | "received" | "refunded" | "paidAt" | "walletId" | "topUpKey"> & {
  currency: string;
};

export interface Finding extends Omit<ShadowGap, "id" | "scope"> {
  cause: string;
  atRisk: { amount: Micros; currency: string };
  payment: Paid | undefined;
}

const sum = (payments: Paid[], amountOf: (payment: Paid) => Micros) =>
  payments.reduce((total, payment) => total + amountOf(payment), 0n);
const keptOf = ({ received, refunded }: Paid) => received - refunded;

function spellPaid(payments: Paid[]): string {
  const currencies = [...new Set(payments.map(({ currency }) => currency))];
  const sums = currencies.map((code) =>
    spellAmount(
      sum(
        payments.filter(({ currency }) => currency === code),
        keptOf,
      ),
      code,
    ),
  );
  const afterRefunds = payments.some(({ refunded }) => refunded > 0n) ? " after refunds" : "";
  return `${sums.join(" and ")}${afterRefunds}${payments.length > 1 ? ` in ${payments.length} payments` : ""}`;
}

function judgeUnlisted(reference: string, payments: Paid[], lists: ShadowComparison[]): Finding | undefined {
  // What fills a wallet is no order, and what was refunded needs no fulfilling.
  const owed = payments.filter((payment) => keptOf(payment) > 0n && !payment.walletId && !payment.topUpKey);
  for (const list of lists.toReversed()) {
    const payment = owed.find(({ paidAt }) => paidAt && paidAt >= list.from && paidAt < endOf(list));
    if (!payment) continue;
    const { currency } = payment;
    const paid = sum(
      owed.filter((other) => other.currency === currency),
      keptOf,
    );
    return {
      reference,
      comparisonId: list.id,
      kind: "paid_not_fulfilled",
      fulfilled: null,
      fulfilledCurrency: null,
      paid,
      paidCurrency: currency,
      cause: `${reference} was paid ${spellPaid(owed)}, and the app does not list it as fulfilled.`,
      atRisk: { amount: paid, currency },
      payment,
    };
  }
  return undefined;
}

/** `payments` are those that brought money under this reference, whenever they were paid. */
export function judge(
  reference: string,
  order: ShadowOrder | undefined,
  payments: Paid[],
  lists: ShadowComparison[],
): Finding | undefined {
  if (!order) return judgeUnlisted(reference, payments, lists);
  const { comparisonId, amount, currency, times } = order;
  const same = payments.filter((payment) => payment.currency === currency);
  const foreign = payments.filter((payment) => payment.currency !== currency && keptOf(payment) > 0n);
  const kept = sum(same, keptOf);
  // Some apps lower an order by its refunds, and some do not.
  if (foreign.length === 0 && [kept, sum(same, ({ received }) => received)].includes(amount)) return undefined;

  const shown = same.length > 0 ? same : foreign.filter((payment) => payment.currency === foreign[0]?.currency);
  const listed = `The app fulfilled ${reference} ${times > 1 ? `${times} times, for ${spellAmount(amount, currency)} in all` : `for ${spellAmount(amount, currency)}`}`;
  const [other] = foreign;
  return {
    reference,
    comparisonId,
    kind: shown.length > 0 ? "amount_differs" : "fulfilled_not_paid",
    fulfilled: amount,
    fulfilledCurrency: currency,
    paid: shown.length > 0 ? sum(shown, keptOf) : null,
    paidCurrency: shown[0]?.currency ?? null,
    cause:
      shown.length > 0
        ? `${listed}, and it was paid ${spellPaid([...same, ...foreign])}.`
        : `${listed}, and no payment for it is booked.`,
    atRisk:
      other && kept === amount
        ? { amount: keptOf(other), currency: other.currency }
        : { amount: amount - kept, currency },
    payment: shown.at(-1),
  };
}
