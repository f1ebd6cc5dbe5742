// The rows under a header that are not records: totals, notes and the header again.
import { isCurrency } from "@/lib/kernel/money/currencies";
import { TOTAL_LABEL } from "@/lib/kernel/tables/rows";
import { cellText, plainWord } from "@/lib/kernel/tables/sheet";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import type { AsideEntry } from "@/lib/providers/contract/entries";
import type { StatementCells } from "@/lib/providers/contract/layout";
import type { Table } from "./table";

const COUNT_LABEL = /^(?:count|liczba|anzahl)\b|^\d+ \p{L}+$/iu;

const DECORATIONS = { header: "The header again", total: "A total", note: "A note" };

function statedTotal(cells: StatementCells, { layout }: Table, label = ""): AsideEntry["total"] {
  // "Subtotal" or "Total for March" may be about any of the rows.
  const rest = label
    .replace(TOTAL_LABEL, "")
    .replace(/[\s:()]/g, "")
    .toUpperCase();
  if (/^sub/i.test(label) || (rest !== "" && !isCurrency(rest))) return undefined;
  try {
    const amount = layout.totalOf?.(cells);
    return amount === undefined ? undefined : { amount, currency: rest || cells.statedCurrency() };
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

/** Only a row that cannot be a record is one of these: any row with a date of its own is read, or is a fault. */
export function asDecoration(cells: StatementCells, table: Table): AsideEntry | undefined {
  const texts = cells.row.cells.map(cellText);
  const filled = texts.filter(Boolean);
  const [first = ""] = filled;
  const total = (label?: string) => ({ ...cells.aside(DECORATIONS.total), total: statedTotal(cells, table, label) });
  if (texts.every((text, index) => plainWord(text) === plainWord(table.headers[index] ?? "")))
    return cells.aside(DECORATIONS.header);
  if (filled.length === 1 && /[\s:#]|^\D+$/.test(first)) return cells.aside(DECORATIONS.note);
  if (cells.text("status") || cells.text("type"))
    return TOTAL_LABEL.test(first) && !/\d/.test(cells.text("date")) ? total(first) : undefined;
  const label = filled.find((text) => TOTAL_LABEL.test(text));
  if (label) return total(label);
  if (cells.text("date")) return undefined;
  if (COUNT_LABEL.test(first) || first.endsWith(":")) return cells.aside(DECORATIONS.note);
  if (cells.text("id")) return undefined;
  // Figures alone are the sums of their columns.
  return filled.every((text) => !/\p{L}/u.test(text) || isCurrency(text)) ? total() : cells.aside(DECORATIONS.note);
}
