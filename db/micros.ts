/** An amount in millionths of a currency's major unit. */
export type Micros = bigint;

export const MICRO_DIGITS = 6;

/** Up to this length, its millionths are a whole number that a double holds exactly. */
const MAX_SHORT_CHARS = 9;
const SCALES = [1e6, 1e5, 1e4, 1e3, 100, 10, 1];

/** Several times quicker than reading a bigint from text. NaN unless it is digits, with at most six after a point. */
function shortToMicros(decimal: string): number {
  let digits = 0;
  let decimals = -1;
  for (let index = 0; index < decimal.length; index++) {
    const digit = decimal.charCodeAt(index) - 48;
    if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
    else if (decimal[index] === "." && decimals < 0) decimals = decimal.length - index - 1;
    else return NaN;
  }
  return digits * (SCALES[Math.max(decimals, 0)] ?? NaN);
}

/** Reads a plain decimal such as "-12.5". The caller vouches for its form; `parseAmount` checks it. */
export function toMicros(decimal: string): Micros {
  const short = decimal.length <= MAX_SHORT_CHARS ? shortToMicros(decimal) : NaN;
  if (!Number.isNaN(short)) return BigInt(short);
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
