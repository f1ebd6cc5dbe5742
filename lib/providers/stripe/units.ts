// Stripe's own minor units. They differ from ISO 4217: ISK and UGX are sent in hundredths, MGA whole.
import type { Micros } from "@/db/micros";
import { minorUnit } from "@/lib/kernel/money/amount";
import { fromMinorUnits } from "../toolkit/fields";

const NO_DECIMALS = new Set("BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".split(" "));
const THREE_DECIMALS = new Set("BHD JOD KWD OMR TND".split(" "));
const WHOLE_IN_HUNDREDTHS = new Set(["ISK", "UGX"]);

/** `currency` is upper-case, here and below. */
export const stripeDigits = (currency: string): number =>
  NO_DECIMALS.has(currency) ? 0 : THREE_DECIMALS.has(currency) ? 3 : 2;

export const fromStripeUnits = (units: bigint, currency: string): string =>
  fromMinorUnits(units, stripeDigits(currency));

/** Every amount that Stripe will charge is a multiple of this. */
export const stripeStep = (currency: string): Micros =>
  minorUnit(NO_DECIMALS.has(currency) || WHOLE_IN_HUNDREDTHS.has(currency) ? 0 : 2);

export function toStripeUnits(amount: Micros, currency: string): bigint {
  if (amount % stripeStep(currency) !== 0n) throw new RangeError(`Stripe cannot charge this fraction of ${currency}.`);
  return amount / minorUnit(stripeDigits(currency));
}
