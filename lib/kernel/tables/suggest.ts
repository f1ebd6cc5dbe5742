// A first offer of a column for each field. A person confirms it.
import { plainWord } from "./sheet";

type Amounts = "amount" | "credit" | "debit";

/**
 * A field's likeliest patterns come first. An earlier field keeps a header that a later one would fit too. The amount
 * is offered in one column or in two, never both.
 */
export function likelyColumns<Field extends string>(
  likely: Record<Field | Amounts, RegExp[]>,
  headers: string[],
): Partial<Record<Field | Amounts, string>> {
  const free = new Set(headers);
  const suggested: Partial<Record<Field | Amounts, string>> = {};
  for (const [field, patterns] of Object.entries(likely) as [Field, RegExp[]][]) {
    const header = patterns.map((pattern) => [...free].find((name) => pattern.test(plainWord(name)))).find(Boolean);
    if (header && free.delete(header)) suggested[field] = header;
  }
  if (suggested.amount || !suggested.credit || !suggested.debit) {
    delete suggested.credit;
    delete suggested.debit;
  }
  return suggested;
}
