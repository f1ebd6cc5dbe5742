// Whether the sender of a transfer is an invoice's customer. Banks add an address, drop accents and cut names short.
import type { BankLine } from "@/db/schema/bank";
import { plainWord } from "@/lib/kernel/tables/sheet";

const LEGAL_FORMS = new Set(
  "sp zoo spolka ograniczona odpowiedzialnoscia jawna akcyjna gmbh mbh ltd limited llc inc corp company plc sarl sas srl the and und".split(
    " ",
  ),
);

export const wordsOf = (name: string): string[] =>
  name
    .replaceAll("\n", "")
    .split(/[^\p{L}\p{M}\p{N}]+/u)
    .map(plainWord)
    // German banks write ü as ue.
    .map((word) => word.replace(/([aou])e/g, "$1").replaceAll("ß", "ss"))
    .filter((word) => (word.length > 2 || /\d/.test(word)) && !LEGAL_FORMS.has(word));

/** `unknown` where the invoice has no customer, or the bank gives no name and the text does not hold it. */
export type Kinship = "same" | "other" | "unknown";

export function kinshipWith({ name, text }: Pick<BankLine, "name" | "text">): (customer: string | null) => Kinship {
  let payer: string[] | undefined;
  return (customer) => {
    const words = customer ? wordsOf(customer) : [];
    if (words.length === 0) return "unknown";
    const theirs = (payer ??= wordsOf(name ?? text));
    const isCutShort = name !== null && theirs.length > 1 && words.join(" ").startsWith(theirs.join(" "));
    if (isCutShort || words.every((word) => theirs.includes(word))) return "same";
    return name === null ? "unknown" : "other";
  };
}
