import { asServed, readerLocale } from "@/components/serving/served";

/** A visitor chooses the locale, so the server must not keep a formatter for each that it has met. */
const MAX_KEPT = 200;
const numberFormats = new Map<string, Intl.NumberFormat>();
const dateFormats = new Map<string, Intl.DateTimeFormat>();

function kept<Format>(formats: Map<string, Format>, style: string, make: (locale: string) => Format): Format {
  const locale = readerLocale();
  const format = formats.get(locale + style) ?? make(locale);
  if (formats.size >= MAX_KEPT) formats.clear();
  formats.set(locale + style, format);
  return format;
}

export function spellNumber(value: number | bigint, options: Intl.NumberFormatOptions = {}): string {
  const style = Object.entries(options).join();
  return asServed(`${value} ${style}`, () =>
    kept(numberFormats, style, (locale) => new Intl.NumberFormat(locale, options)).format(value),
  );
}

export function spellDate(date: Date, options: Intl.DateTimeFormatOptions): string {
  const style = Object.entries(options).join();
  return asServed(`${date.getTime()} ${style}`, () =>
    kept(dateFormats, style, (locale) => new Intl.DateTimeFormat(locale, options)).format(date),
  );
}

export const decimalMark = () => spellNumber(0.5).replace(/\d/g, "");

export const timeZones = () => asServed("zones", () => Intl.supportedValuesOf("timeZone").join()).split(",");
