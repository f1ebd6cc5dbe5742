// What can be said of a payment's rows without looking at the books.
import type { Official, PaymentEntry, Signed, Terms } from "@/db/formats/official";
import { toMicros, type Micros } from "@/db/micros";
import { sumOf } from "@/lib/kernel/money/amount";
import { negated } from "@/lib/providers/contract/layout";

export const isTaking = ({ kind }: PaymentEntry): boolean => kind === "payment" || kind === "capture";

export const undoes = ({ amount }: PaymentEntry): boolean => amount.startsWith("-");

export const statesTotal = ({ kind, status, refunded }: PaymentEntry): boolean =>
  kind === "payment" && status === "paid" && Boolean(refunded);

export const sumOfRows = (rows: PaymentEntry[]): Micros => sumOf(rows.map(({ amount }) => toMicros(amount)));

export const signedOf = (row: PaymentEntry): Signed =>
  row.signed ?? (isTaking(row) ? row : { amount: negated(row.amount), currency: row.currency });

export const lists = ({ lists = ["payment"] }: Terms, kind: string): boolean => lists.includes(kind);

/** Without the merchant account, which a report may leave out. */
export const batchNumber = (batch: string | undefined): number => Number(batch?.split("/").at(-1)) || 0;

export const inOrder = (rows: PaymentEntry[]): PaymentEntry[] =>
  rows.toSorted(
    (a, b) =>
      a.when.from - b.when.from || batchNumber(a.batch) - batchNumber(b.batch) || (a.stage ?? 0) - (b.stage ?? 0),
  );

/**
 * Rows that say again what an earlier row said. A payment's rows of different statuses are its history, and so is a
 * part that is stated again after it was undone.
 */
function repeatedEntries(entries: PaymentEntry[]): PaymentEntry[] {
  if (entries.length < 2) return [];
  const seen = new Map<string, Set<string>>();
  return inOrder(entries).filter((row) => {
    const { kind, status, alias, partId, feeId, amount } = row;
    if (row.instalment || (!isTaking(row) && !partId)) return false;
    const subject = (isUndoing: boolean) => [kind, partId, isUndoing].join("\n");
    const identity = (kind === "payment" ? [status, status === "paid" || alias] : [feeId, amount]).join("\n");
    const said = seen.get(subject(undoes(row))) ?? new Set();
    const isRepeat = said.has(identity);
    seen.set(subject(undoes(row)), said.add(identity)).delete(subject(!undoes(row)));
    return isRepeat;
  });
}

/** The repeats among a payment's rows. Where statements list each capture, a capture may repeat another batch's. */
export function repeatedRows(official: Official): PaymentEntry[] {
  const { entries, elsewhere = [] } = official;
  const captures = lists(official, "capture") ? elsewhere.filter(({ kind }) => kind === "capture") : [];
  return repeatedEntries([...captures, ...entries]);
}

/** A payment that is listed twice as unpaid counts no money twice. */
export const repeatedMoney = (official: Official): PaymentEntry[] =>
  repeatedRows(official).filter(({ kind, status }) => kind !== "payment" || status === "paid");

/** The file's own rows that count: not a repeat, nor a refund or dispute that moved no money. */
export function countedRows(official: Official): PaymentEntry[] {
  const repeated = repeatedRows(official);
  return official.entries.filter((row) => !repeated.includes(row) && (isTaking(row) || row.status === "paid"));
}
