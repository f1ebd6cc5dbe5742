import type { LineState } from "@/db/formats/words";
import type { BankLine, BankShare } from "@/db/schema/bank";

export interface Line extends BankLine {
  currency: string;
  /** Its statement is approved, so what it is matched to is booked. */
  isApproved: boolean;
}

export type Share = Omit<BankShare, "lineId">;

/** What a line is, by the evidence or on a person's word. */
export interface Verdict {
  state: Exclude<LineState, "new" | "discarded">;
  note: string;
  shares: Share[];
  ruleId?: string;
  decisionId?: string;
}

export const doubt = (note: string): Verdict => ({ state: "unmatched", note, shares: [] });

/** Only these go into the ledger. A payout is there from the day on which it left its provider. */
export const isBookable = (state: LineState): boolean => state === "payment" || state === "return";
