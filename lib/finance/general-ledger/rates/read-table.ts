// A table of rates: the ECB's, with a column for each currency, or the company's own, with a row for each rate.
import type { FileFormat } from "@/db/formats/file-format";
import { isCurrency } from "@/lib/kernel/money/currencies";
import { Cells, type Columns } from "@/lib/kernel/tables/cells";
import { withSheets } from "@/lib/kernel/tables/open";
import { checkWidth, filledCount } from "@/lib/kernel/tables/rows";
import { dayIn, topRows, visitRows } from "@/lib/kernel/tables/settled-rows";
import { cellText, plainWord, type OpenFile, type Row, type Sheet } from "@/lib/kernel/tables/sheet";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { isRate, type Quote } from "./store";

const HEADERS = {
  day: ["date", "day", "datum", "data"],
  base: ["currency", "base", "from", "code", "wahrung", "waluta"],
  quote: ["quote", "to", "in"],
  rate: ["rate", "exchangerate", "kurs"],
};

/** A narrower table of this shape is more likely someone's own, whose direction nothing tells. */
const MIN_ECB_COLUMNS = 10;
const MAX_RATES = 500_000;
const NO_RATE = /^(N\/A|-)?$/i;

interface Table extends Columns<string> {
  /** The columns of the ECB's currencies. Empty in the company's own table. */
  currencies: string[];
}

function tableAt(sheet: Sheet, { line, cells }: Row): Table | undefined {
  const headers = cells.map(cellText);
  const words = headers.map(plainWord);
  function columnOf(names: string[]): number | undefined {
    const [index, second] = words.flatMap((word, index) => (names.includes(word) ? index : []));
    if (second !== undefined) throw new Unreadable(`Line ${line} has a second column for "${names[0]}". Remove one.`);
    return index;
  }
  if (!words.some((word) => HEADERS.day.includes(word))) return undefined;
  const columns = Object.fromEntries(Object.entries(HEADERS).map(([field, names]) => [field, columnOf(names)]));
  const table = { sheet, line, headers, columns, inUtc: true };
  if (columns.base !== undefined && columns.rate !== undefined) return { ...table, currencies: [] };
  const currencies = words.map((word) => word.toUpperCase()).filter(isCurrency);
  if (currencies.length < MIN_ECB_COLUMNS || currencies.includes("EUR")) return undefined;
  for (const currency of currencies) columns[currency] = columnOf([currency.toLowerCase()]);
  return { ...table, currencies };
}

async function findTable(sheets: Sheet[]): Promise<Table> {
  for (const sheet of sheets)
    for (const row of await topRows(sheet)) {
      const table = tableAt(sheet, row);
      if (table) return table;
    }
  throw new Unreadable(
    "It is none of the ECB's or NBP's files, and no row has the headers of your own rates: date, currency and rate.",
  );
}

function rateIn(cells: Cells<string>, field: string): string {
  const rate = cells.amount(field);
  return isRate(rate) ? rate : cells.fail(field, "is not a rate above zero");
}

function quotesIn(cells: Cells<string>, table: Table, home: string): Quote[] {
  const common = { day: dayIn(cells, "day", table.columns.day), tableNumber: null };
  if (table.currencies.length > 0)
    return table.currencies
      .filter((quote) => !NO_RATE.test(cells.text(quote)))
      .map((quote) => ({ ...common, origin: "ecb", base: "EUR", quote, rate: rateIn(cells, quote) }));
  const [base, quote] = [cells.currency("base"), cells.has("quote") ? cells.currency("quote") : home];
  if ((base === home) === (quote === home))
    cells.fail("base", `must make a pair of the home currency, ${home}, and another`);
  return [{ ...common, origin: "own", base, quote, rate: rateIn(cells, "rate") }];
}

/** A note under the table, or its header again. */
function isDecoration({ row }: Cells<string>, { headers, columns }: Table): boolean {
  const date = cellText(row.cells[columns.day ?? 0]);
  return date === headers[columns.day ?? 0] || (filledCount(row) === 1 && !/^\d/.test(date));
}

export const readRateTable = (open: OpenFile, format: FileFormat, home: string): Promise<Quote[]> =>
  withSheets(open, format, async (sheets) => {
    const table = await findTable(sheets);
    const cells = new Cells(table, format, "UTC");
    const quotes = new Map<string, Quote>();
    function read(): void {
      if (isDecoration(cells, table)) return;
      if (table.sheet.name === "") checkWidth(cells.row, table);
      for (const quote of quotesIn(cells, table, home)) {
        const key = [quote.day, ...[quote.base, quote.quote].sort()].join(" ");
        const earlier = quotes.get(key) ?? quote;
        if (earlier.rate !== quote.rate || earlier.base !== quote.base)
          throw new Unreadable(`Line ${cells.row.line} has a second rate for ${key}. Remove one.`);
        quotes.set(key, quote);
      }
    }
    const fields = { dates: ["day"], amounts: ["rate", ...table.currencies] };
    for await (const count of visitRows(cells, table, fields, read, () => quotes.size))
      if (count > MAX_RATES) throw new Unreadable(`It has more than ${MAX_RATES} rates. Split it by date.`);
    return [...quotes.values()];
  });
