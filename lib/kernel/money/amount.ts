import { MICRO_DIGITS, toDecimal, toMicros, type Micros } from "@/db/micros";
import { currencyDigits } from "./currencies";

const DECIMAL = /^-?\d{1,18}(?:\.(\d{1,6}))?$/;

/** A plain decimal with at most `maxDigits` decimals, or undefined if the text is anything else. */
export function parseAmount(text: string, maxDigits = MICRO_DIGITS): Micros | undefined {
  const match = DECIMAL.exec(text);
  return match && (match[1]?.length ?? 0) <= maxDigits ? toMicros(text) : undefined;
}

/** The amount as the API shows it: with the currency's decimals, and more if it has them. */
export const formatAmount = (amount: Micros, currency: string): string => toDecimal(amount, currencyDigits(currency));

/** For sentences: "12.50 EUR". */
export const spellAmount = (amount: Micros, currency: string): string =>
  `${formatAmount(amount, currency)} ${currency}`;

/** One minor unit of a currency that has `digits` decimals. */
export const minorUnit = (digits: number): Micros => 10n ** BigInt(MICRO_DIGITS - digits);

export const greatest = (a: Micros, b: Micros): Micros => (a > b ? a : b);
export const least = (a: Micros, b: Micros): Micros => (a < b ? a : b);
export const magnitudeOf = (amount: Micros): Micros => (amount < 0n ? -amount : amount);
export const sumOf = (amounts: Micros[]): Micros => amounts.reduce((total, amount) => total + amount, 0n);
