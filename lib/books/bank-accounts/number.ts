/** The letters and digits of a text, by which spacing, case and encoding make no difference. */
export const compact = (text: string): string => text.replace(/[^A-Za-z\d]/g, "").toUpperCase();

const IBAN = /^[A-Z]{2}\d\d([A-Z\d]{11,30})$/;
const GERMAN = /^(\d{8})\/(\d{1,10})$/;
const POLISH = /^\d\d(\d{24})$/;

/** What the spellings of one account's number share: the domestic part of its IBAN, where that can be told. */
export function accountKey(number: string, currency = ""): string {
  const bare = number.replace(/\s/g, "").toUpperCase();
  const own = bare.length > 8 && currency && bare.endsWith(currency) ? bare.slice(0, -currency.length) : bare;
  const [, bank, account] = GERMAN.exec(own) ?? [];
  if (bank && account) return bank + account.padStart(10, "0");
  const last = compact(own.slice(own.lastIndexOf("/") + 1));
  return IBAN.exec(last)?.[1] ?? POLISH.exec(last)?.[1] ?? compact(own);
}
