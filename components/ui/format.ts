import { currencyDigits } from "@/lib/kernel/money/currencies";
import { decimalMark, spellDate, spellNumber } from "./locale";

/** "partly_paid" becomes "Partly paid". */
export function humanize(word: string) {
  return word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");
}

export function formatCount(count: number) {
  return spellNumber(count);
}

/** "1 payment", "1,240 payments". */
export function plural(count: number, one: string, many = `${one}s`) {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** Groups a decimal string and pads it to the currency's usual places. It never rounds. */
export function formatDecimal(value: string, currency = "") {
  const [, sign, whole, fraction = ""] = /^(-?)(\d+)(?:\.(\d+))?$/.exec(value) ?? [];
  if (whole === undefined) return value;
  const places = fraction.replace(/0+$/, "").padEnd(currencyDigits(currency), "0");
  return `${sign}${spellNumber(BigInt(whole))}${places && decimalMark() + places}`;
}

export function formatAmount(value: string, currency: string) {
  return `${formatDecimal(value, currency)} ${currency}`;
}

export function isZero(value: string) {
  return !/[1-9]/.test(value);
}

/** "2027-01-03" becomes "3 January 2027" in the reader's locale, whatever the browser's time zone. */
export function formatDay(day: string, options: Intl.DateTimeFormatOptions = { dateStyle: "long" }) {
  return spellDate(new Date(day), { ...options, timeZone: "UTC" });
}

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

/** "340 ms", "2 min 5 s". Clocks disagree, so a negative span reads as none. */
export function formatDuration(milliseconds: number, unitCount = 2) {
  let rest = Math.max(0, Math.round(milliseconds));
  const first = UNITS.findIndex(([, size]) => rest >= size);
  if (first < 0) return `${rest} ms`;
  const parts = [];
  for (const [unit, size] of UNITS.slice(first, first + unitCount)) {
    if (rest >= size) parts.push(`${Math.floor(rest / size)} ${unit}`);
    rest %= size;
  }
  return parts.join(" ");
}

export function formatBytes(bytes: number) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}
