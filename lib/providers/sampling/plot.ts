import { toDecimal } from "@/db/micros";
import { DAY_MS } from "@/lib/kernel/durations";
import { minorUnit } from "@/lib/kernel/money/amount";
import type { Random } from "./random";

export const ENDINGS = [
  "paid",
  "retried",
  "failed",
  "partly_refunded",
  "refunded",
  "dispute_lost",
  "dispute_won",
] as const;
/** These leave work for a person, so they are told only when asked for. */
export type Trouble = "disputed" | "fraud_warned" | "refund_failed" | "refund_pending";
export type Ending = (typeof ENDINGS)[number] | Trouble;

/** What happens to one payment, whichever provider tells it. Amounts are in hundredths. */
export interface Plot {
  ending: Ending;
  amount: number;
  fee: number;
  refunds: number[];
  currency: string;
  reference: string;
  live: boolean;
  /** When its nth step happens. */
  at: (step: number) => Date;
  random: Random;
}

export const fromHundredths = (amount: number): string => toDecimal(BigInt(amount) * minorUnit(2));

/** How long the merchant has to answer a dispute. */
export const ANSWER_WITHIN_MS = 7 * DAY_MS;
