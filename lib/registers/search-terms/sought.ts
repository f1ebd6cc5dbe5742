import type { Role } from "@/db/schema/people";
import type { SearchedKind } from "@/db/schema/search";
import { may } from "@/lib/kernel/access";
import { readAmounts } from "./amounts";
import type { Sought } from "./look-up";
import { soughtTerms } from "./terms";

/** An id is often copied out of JSON or an email, with what surrounds it. */
export const unwrapped = (pasted: string): string => pasted.replace(/^["'`<(“„\s]+|["'`>)”,;\s]+$/g, "") || pasted;

/** "19.99" and "$20" are amounts, and no part of the order 1999 or 2044. "INV 20" and "FV/20" are not. */
function isPlainAmount(text: string): boolean {
  const { amounts, currency } = readAmounts(text);
  return amounts.length > 0 && (currency !== undefined || /[.,]\d\d?(?!\d)|\p{Sc}|zł/iu.test(text));
}

/** What a person with this role looks for when they type a text. */
export const soughtBy = (text: string, role: Role, kinds: readonly SearchedKind[]): Sought => ({
  kinds,
  terms: soughtTerms(text),
  asStart: !isPlainAmount(text),
  personal: may(role, "read_customers"),
});
