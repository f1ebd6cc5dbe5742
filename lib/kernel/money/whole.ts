import { toMicros, type Micros } from "@/db/micros";
import { Refusal } from "@/lib/kernel/refusal";
import { minorUnit } from "./amount";
import { currencyDigits } from "./currencies";

/** Reads a request's `amount`, and refuses a fraction of the currency's minor unit. */
export function wholeAmount(text: string, currency: string): Micros {
  const [amount, digits] = [toMicros(text), currencyDigits(currency)];
  if (amount % minorUnit(digits) !== 0n) throw new Refusal(400, `amount: ${currency} has ${digits} decimals`);
  return amount;
}
