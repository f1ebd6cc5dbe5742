import { fromMinorUnits } from "@/lib/providers/toolkit/fields";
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
export type Ending = (typeof ENDINGS)[number];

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

/** What Stripe charges for a dispute, in hundredths. */
export const DISPUTE_FEE = 1500;

export const fromHundredths = (amount: number): string => fromMinorUnits(BigInt(amount), 2);
