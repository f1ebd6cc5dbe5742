// What the rows of a payment's captures and reversals come to, when other statements hold the rest of them.
import type { StatusFact } from "@/db/formats/facts";
import type { PaymentEntry, Terms } from "@/db/formats/official";
import { toMicros, type Micros } from "@/db/micros";
import { derivePayment } from "@/lib/books/payments/derive";
import { movedAmount } from "@/lib/books/payments/parts";
import { greatest, sumOf } from "@/lib/kernel/money/amount";
import { sumOfRows, undoes } from "./rows";
import type { Ours } from "./sides";

export type Stated = Pick<StatusFact, "status" | "currency" | "at" | "early" | "takesBack"> & { amount: Micros };

/** What had come in before a row took some of it back, where the row that brought it is in another statement. */
function takenBefore(reversal: PaymentEntry, { facts, derived }: Ours): Micros {
  const size = -toMicros(reversal.amount);
  if (reversal.currency !== derived.currency) return size;
  const own = derivePayment(facts.filter((fact) => fact.kind !== "status" || fact.weight !== 2));
  const isLetGo = own.amount === own.received + size;
  const isBooked = own.parts.some(({ kind, id, moved }) => kind === "capture" && id === reversal.partId && !moved);
  return isLetGo || isBooked ? own.received + size : greatest(own.received, size);
}

/** The booked captures that no row names. They are further ones only if the authorisation has room for all. */
function capturedBesides(rows: PaymentEntry[], { facts, derived }: Ours): Micros {
  if (rows.some((row) => row.instalment || undoes(row) || row.currency !== derived.currency)) return 0n;
  const others = derived.parts.filter(({ kind, id }) => kind === "capture" && !rows.some((row) => row.partId === id));
  const besides = sumOf(others.map(movedAmount));
  const isRoom = (fact: StatusFact) =>
    fact.status === "authorized" && besides + sumOfRows(rows) <= toMicros(fact.amount);
  return facts.some((fact) => fact.kind === "status" && isRoom(fact)) ? besides : 0n;
}

/** Where a payment's captures and their reversals leave it. */
export function afterCaptures(captures: PaymentEntry[], ours: Ours): Stated | undefined {
  const [first] = captures;
  if (!first || (captures.every(undoes) && !ours.derived.status)) return undefined;
  const { currency } = first;
  let balance = undoes(first) ? takenBefore(first, ours) : capturedBesides(captures, ours);
  let [most, opening, at] = [balance, first, first.when.from];
  for (const row of captures) {
    if (balance === 0n) opening = row;
    balance = greatest(balance + toMicros(row.amount), 0n);
    [most, at] = [greatest(most, balance), row.when.from];
  }
  if (balance > 0n) return { status: "paid", currency, amount: balance, at: opening.when.from, early: opening.early };
  return { status: "failed", currency, amount: most, at, takesBack: true };
}

/** For a provider that announces a running total of captures: whether the rows are what it rose by in their range. */
export function isRiseInRange(rows: PaymentEntry[], { from, to }: Terms, { facts, derived }: Ours): boolean {
  const paid = facts.filter((fact): fact is StatusFact => fact.kind === "status" && fact.status === "paid");
  // A later sight of the payment is dated by its beginning.
  const announced = paid.filter(({ asOf }) => asOf === undefined);
  const receivedBy = (time: number) =>
    announced.reduce(
      (most, fact) => (fact.at < time ? greatest(most, toMicros(fact.received ?? fact.amount)) : most),
      0n,
    );
  const rise = receivedBy(to) - receivedBy(from);
  const isAsAnnounced = receivedBy(Infinity) === derived.received && paid.every(({ weight }) => weight !== 2);
  return isAsAnnounced && rise > 0n && rise === sumOfRows(rows);
}
