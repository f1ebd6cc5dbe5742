/** An amount in millionths of a currency's major unit. */
export type Micros = bigint;

export const MICRO_DIGITS = 6;

/** Reads a plain decimal such as "-12.5". The caller vouches for its form; `parseAmount` checks it. */
export function toMicros(decimal: string): Micros {
  const point = decimal.indexOf(".");
  if (point < 0) return BigInt(decimal) * 1_000_000n;
  return BigInt(decimal.slice(0, point) + decimal.slice(point + 1).padEnd(MICRO_DIGITS, "0"));
}

/** Writes a plain decimal with at least `minimumDigits` decimals, and more where the amount has them. */
export function toDecimal(amount: Micros, minimumDigits = 0): string {
  const digits = (amount < 0n ? -amount : amount).toString().padStart(MICRO_DIGITS + 1, "0");
  const point = digits.length - MICRO_DIGITS;
  let end = digits.length;
  while (end > point + minimumDigits && digits[end - 1] === "0") end--;
  return (amount < 0n ? "-" : "") + digits.slice(0, point) + (end > point ? `.${digits.slice(point, end)}` : "");
}
