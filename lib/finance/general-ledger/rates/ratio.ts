// A rate is kept as a fraction, so that crossing or inverting it rounds nothing.
export interface Ratio {
  over: bigint;
  under: bigint;
}

export const ONE: Ratio = { over: 1n, under: 1n };

export function ratioOf(decimal: string): Ratio {
  const [whole = "", decimals = ""] = decimal.split(".");
  return { over: BigInt(whole + decimals), under: 10n ** BigInt(decimals.length) };
}

export const inverse = ({ over, under }: Ratio): Ratio => ({ over: under, under: over });

export const product = (a: Ratio, b: Ratio): Ratio => ({ over: a.over * b.over, under: a.under * b.under });

/** To the nearest whole number, and a half away from zero, so that a reversal undoes exactly. */
export function times(amount: bigint, { over, under }: Ratio): bigint {
  const isNegative = amount * over < 0n !== under < 0n;
  const [top, bottom] = [amount * over, under].map((part) => (part < 0n ? -part : part)) as [bigint, bigint];
  const size = (2n * top + bottom) / (2n * bottom);
  return isNegative ? -size : size;
}

export const nearestMultiple = (amount: bigint, unit: bigint): bigint =>
  times(amount, { over: 1n, under: unit }) * unit;

const SHOWN_DIGITS = 8;

/** Of a positive ratio. For display only. */
export function showRatio(ratio: Ratio): string {
  const digits = String(times(10n ** BigInt(SHOWN_DIGITS), ratio)).padStart(SHOWN_DIGITS + 1, "0");
  return `${digits.slice(0, -SHOWN_DIGITS)}.${digits.slice(-SHOWN_DIGITS)}`.replace(/\.?0+$/, "");
}
