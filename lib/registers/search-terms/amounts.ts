import type { Micros } from "@/db/micros";
import { parseAmount } from "@/lib/kernel/money/amount";
import { isCurrency } from "@/lib/kernel/money/currencies";

const WRITTEN = /^-?(?:([A-Z]{3})|\p{Sc})?\s*-?(\d[\d\s.,']*?)\s*(?:([A-Z]{3})|\p{Sc}|ZŁ)?$/u;

const STYLES = [
  { shape: /^(\d+|\d{1,3}([\s,']\d{3})+)(\.\d+)?$/, toDecimal: (text: string) => text.replace(/[\s,']/g, "") },
  {
    shape: /^(\d+|\d{1,3}([\s.']\d{3})+)(,\d+)?$/,
    toDecimal: (text: string) => text.replace(/[\s.']/g, "").replace(",", "."),
  },
];

/** What a pasted amount may mean. "1,250" has two readings, and a search can look for both. */
export function readAmounts(text: string): { amounts: Micros[]; currency?: string } {
  const [, before, digits, after] = WRITTEN.exec(text.toUpperCase()) ?? [];
  const currency = before ?? after;
  if (!digits || (currency && !isCurrency(currency))) return { amounts: [] };
  const readings = STYLES.flatMap(({ shape, toDecimal }) =>
    shape.test(digits) ? (parseAmount(toDecimal(digits)) ?? []) : [],
  );
  return { amounts: [...new Set(readings)], currency };
}
