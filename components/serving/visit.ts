// What the server knows of a request for a page, and how that reaches the components that it draws.

/** Set in Next's server bundles only, so that the browser's leave out what it guards. */
export const ON_SERVER = Boolean(process.env.NEXT_RUNTIME);

const FALLBACK_LOCALE = "en-GB";
const LOAN_MS = 30_000;

/** All of this is written into the page. */
export interface Visit {
  locale: string;
  origin: string;
  servedAt: number;
  /** Names the loan of the reader's cookie. It means nothing outside the process that draws the page. */
  ticket: string;
}

/** The first of the languages that the browser asks for, with the digits and the calendar that the books use. */
export function localeOf(acceptLanguage: string | null | undefined): string {
  const [language = ""] = (acceptLanguage ?? "").split(/[,;]/);
  try {
    const [known = FALLBACK_LOCALE] = Intl.NumberFormat.supportedLocalesOf(language.trim());
    return new Intl.Locale(known, { calendar: "gregory", numberingSystem: "latn" }).toString();
  } catch {
    return FALLBACK_LOCALE;
  }
}

// Next bundles a layout apart from the components in it. Their props go to the browser too, and a cookie must not.
const loans = () =>
  ((globalThis as { quittanceLoans?: Map<string, string> }).quittanceLoans ??= new Map<string, string>());

export function lendCookie(cookie: string): string {
  const ticket = crypto.randomUUID();
  loans().set(ticket, cookie);
  setTimeout(() => loans().delete(ticket), LOAN_MS).unref();
  return ticket;
}

export const borrowCookie = (ticket: string) => loans().get(ticket) ?? "";
