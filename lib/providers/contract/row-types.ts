import type { RowType } from "@/db/formats/words";
import { plainWord } from "@/lib/kernel/tables/sheet";
import type { BalanceMovement } from "./facts";

/** What a row is about: a part of a payment, or a movement of the balance. Its sign tells a reversal. */
export type Subject = "capture" | "refund" | "dispute" | BalanceMovement["kind"];

export const isPart = (subject: Subject): subject is "capture" | "refund" | "dispute" =>
  subject === "capture" || subject === "refund" || subject === "dispute";

/** The direction is that of a row whose file writes no signs: 1 into the balance, -1 out of it. */
export const ROW_MEANINGS: Record<Exclude<RowType, "pass_over">, { subject: Subject; direction: 1 | -1 }> = {
  payment: { subject: "capture", direction: 1 },
  refund: { subject: "refund", direction: -1 },
  refund_reversal: { subject: "refund", direction: 1 },
  dispute: { subject: "dispute", direction: -1 },
  dispute_reversal: { subject: "dispute", direction: 1 },
  fee: { subject: "fee", direction: -1 },
  payout: { subject: "payout", direction: -1 },
  payout_reversal: { subject: "payout", direction: 1 },
  conversion: { subject: "conversion", direction: 1 },
  reserve: { subject: "reserve", direction: -1 },
  adjustment: { subject: "adjustment", direction: 1 },
};

export const PASSED_OVER = "A type that the mapping passes over";

const WORDS: Partial<Record<RowType, string>> = {
  payment: "payment sale charge",
  refund: "refund",
  dispute: "dispute chargeback",
  fee: "fee",
  payout: "payout withdrawal",
  conversion: "conversion currency_conversion",
};

/** Gives a function from a file's word to its meaning. A person's own answers come first. */
export function rowTypes(answers: Record<string, RowType> = {}): (word: string) => RowType | undefined {
  const meanings = new Map<string, RowType>();
  for (const [meaning, words] of Object.entries(WORDS) as [RowType, string][])
    for (const word of words.split(" ")) meanings.set(plainWord(word), meaning);
  for (const [word, meaning] of Object.entries(answers)) meanings.set(plainWord(word), meaning).set(word, meaning);
  return (word) => meanings.get(word) ?? meanings.get(word.toLowerCase()) ?? meanings.get(plainWord(word));
}
