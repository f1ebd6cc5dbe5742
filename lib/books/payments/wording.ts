// How a method and a failure are said to a person. The pages use it too, so it imports nothing.

const NAMES = new Map(
  "BLIK iDEAL PayPal Klarna Link Przelewy24 Bancontact Visa Mastercard Maestro JCB Discover"
    .split(" ")
    .map((name) => [name.toLowerCase(), name]),
)
  .set("amex", "American Express")
  .set("p24", "Przelewy24")
  .set("sepa_debit", "SEPA debit")
  .set("bnpl", "deferred payment")
  .set("us_bank_account", "US bank account");

const spaced = (code: string): string => code.replaceAll("_", " ");
const named = (word: string): string => NAMES.get(word) ?? spaced(word);

type Said = string | null | undefined;

/** Such as "Visa card ending 4242", "BLIK" or "bank transfer (mbank)". */
export function spellMethod({ type, brand, last4 }: { type: string; brand?: Said; last4?: Said }): string {
  const ending = last4 ? ` ending ${last4}` : "";
  if (!brand || brand === type) return named(type) + ending;
  return type === "card" ? `${named(brand)} card${ending}` : `${named(type)}${ending} (${named(brand)})`;
}

/** A sentence: the provider's words, and its code where that says more. */
export function spellFailure({ code, message }: { code?: Said; message?: Said }): string {
  const [words, coded] = [message?.replace(/\.$/, ""), code ? spaced(code).toLowerCase() : ""];
  if (!words) return `${coded}.`;
  return coded && !coded.startsWith("blik ") && !words.toLowerCase().includes(coded)
    ? `${words} (${coded}).`
    : `${words}.`;
}
