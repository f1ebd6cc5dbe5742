import type { Mode } from "@/db/columns";
import type { Sum } from "@/db/formats/reconciliation";
import { toDecimal, toMicros } from "@/db/micros";
import type { BalanceMovement } from "@/db/formats/facts";
import type { Movement } from "@/db/schema/movements";
import { correctionOf } from "@/lib/books/booking/book-movements";
import type { Derived } from "@/lib/books/payments/derive";
import { showPosting } from "@/lib/registers/ledger/view";
import type { Posting } from "@/lib/registers/proposals/kind";

export function summed(sums: Sum[]): Sum[] {
  const totals = new Map<string, Sum>();
  for (const { kind, currency, amount } of sums) {
    const before = totals.get(kind + currency)?.amount ?? "0";
    totals.set(kind + currency, { kind, currency, amount: toDecimal(toMicros(before) + toMicros(amount)) });
  }
  return [...totals.values()].filter(({ amount }) => amount !== "0");
}

const linesOf = ({ lines }: Derived, sign: bigint): Sum[] =>
  lines.map(({ kind, currency, amount }) => ({ kind, currency, amount: toDecimal(amount * sign) }));

export const changeBetween = (before: Derived, after: Derived): Sum[] =>
  summed([...linesOf(after, 1n), ...linesOf(before, -1n)]);

export const sumsOfCorrection = (booked: Movement | undefined, stated: BalanceMovement): Sum[] =>
  correctionOf(booked, stated).map(({ kind, currency, amount }) => ({ kind, currency, amount: toDecimal(amount) }));

/** The sums as a preview. Each transfer will have its own record's date, so `effectiveAt` is only the latest. */
export const showSums = (sums: Sum[], mode: Mode, effectiveAt: Date): Posting[] =>
  sums.map((sum) => showPosting({ ...sum, amount: toMicros(sum.amount), key: "", mode, effectiveAt }));
