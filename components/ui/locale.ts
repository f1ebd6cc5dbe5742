const FALLBACK = "en-GB";

function readLocale(): string {
  try {
    return new Intl.Locale(window.navigator.language, { calendar: "gregory", numberingSystem: "latn" }).toString();
  } catch {
    return FALLBACK;
  }
}

/** The reader's way of writing numbers and dates. The server renders none of those, so it need not agree. */
export const LOCALE = readLocale();

export const DECIMAL_MARK =
  new Intl.NumberFormat(LOCALE).formatToParts(0.5).find(({ type }) => type === "decimal")?.value ?? ".";
