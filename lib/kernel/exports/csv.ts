import type { Route } from "@orpc/server";
import Papa from "papaparse";
import { z } from "zod";
import type { Mode } from "@/db/columns";
import { toMicros, type Micros } from "@/db/micros";
import type { Page } from "@/lib/kernel/api/paging";
import { spellAmount } from "@/lib/kernel/money/amount";

/** How many rows `readPage` should give at a time. */
export const CSV_PAGE_ROWS = 2000;

type Maybe<T> = T | null | undefined;

export interface Money {
  amount: Maybe<string>;
  currency: Maybe<string>;
  /** Test money gets totals of its own. */
  mode?: Maybe<Mode>;
  /** The control totals that it counts towards, if not the one named after its column. */
  totals?: string[];
}

/** `text` is for anything that a person or a provider wrote. `money` writes the decimal alone, and is totalled. */
export type CsvColumn<Row> = { header: string } & (
  | { text: (row: Row) => Maybe<string> }
  | { number: (row: Row) => Maybe<number> }
  | { instant: (row: Row) => Maybe<Date> }
  | { money: (row: Row) => Money }
);

export interface CsvSource<Row> {
  columns: CsvColumn<Row>[];
  /** Each page is a query of its own, so a slow reader holds no snapshot and no connection. */
  readPage: (cursor: string | undefined) => Promise<Page<Row>>;
  /** More control totals, read after the last page. */
  readClosingLines?: () => Promise<string[]>;
}

/** Excel reads UTF-8 only after this mark. */
const BYTE_ORDER_MARK = "\uFEFF";
const DECIMAL = /^-?\d+(\.\d{1,6})?$/;
export const FORMULA_START = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/;

export const guarded = (text: string): string => (FORMULA_START.test(text) ? `'${text}` : text);

// A semicolon or a tab is quoted too, since many spreadsheets would start a new cell, and so a formula, after it.
const toLines = (rows: string[][]): string =>
  rows.length === 0 ? "" : `${Papa.unparse(rows, { quotes: (cell: string) => /[;\t]/.test(cell) })}\r\n`;

type Totals = Map<string, { header: string; currency: string; test: boolean; sum: Micros }>;

function toCell<Row>(column: CsvColumn<Row>, row: Row, totals: Totals): string {
  if ("text" in column) return guarded(column.text(row) ?? "");
  if ("number" in column) return String(column.number(row) ?? "");
  if ("instant" in column) return column.instant(row)?.toISOString() ?? "";
  const { amount, currency, mode, totals: names = [column.header] } = column.money(row);
  if (!amount || !DECIMAL.test(amount)) return guarded(amount ?? "");
  if (!currency) return amount;
  const test = mode === "test";
  for (const header of names) {
    const key = `${header} ${currency} ${test}`;
    const sum = (totals.get(key)?.sum ?? 0n) + toMicros(amount);
    totals.set(key, { header, currency, test, sum });
  }
  return amount;
}

/**
 * The file, a page at a time. It ends in control totals, so one that was cut short shows. They are text in the first
 * column, where a spreadsheet's sum of an amount column does not count them.
 */
export async function* csvChunks<Row>({ columns, readPage, readClosingLines }: CsvSource<Row>): AsyncGenerator<string> {
  const totals: Totals = new Map();
  let head = BYTE_ORDER_MARK + toLines([columns.map(({ header }) => guarded(header))]);
  let count = 0;
  let cursor: string | undefined;
  do {
    const page = await readPage(cursor);
    yield head + toLines(page.data.map((row) => columns.map((column) => toCell(column, row, totals))));
    head = "";
    count += page.data.length;
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  const sums = [...totals.values()].map(
    ({ header, currency, test, sum }) => `${header} ${spellAmount(sum, currency)}${test ? " (test)" : ""}`,
  );
  const blanks = columns.slice(1).map(() => "");
  const lines = [...sums.sort(), ...((await readClosingLines?.()) ?? []), `${count} ${count === 1 ? "row" : "rows"}`];
  yield toLines(lines.map((line) => [`Control total: ${line}`, ...blanks]));
}

/** Spread into the route of an operation that answers with `csvReply`; its output is `csvOutput`. */
export const csvRoute = {
  method: "GET",
  outputStructure: "detailed",
  spec: (operation) => ({
    ...operation,
    responses: { 200: { description: "A CSV file that ends in control totals.", content: { "text/csv": {} } } },
  }),
} as const satisfies Route;

export const csvOutput = z.object({
  headers: z.record(z.string(), z.string()),
  body: z.instanceof(ReadableStream),
});

/** Reads the first page before it answers, so that a bad filter is an error and not a broken download. */
export async function csvReply<Row>(name: string, source: CsvSource<Row>): Promise<z.infer<typeof csvOutput>> {
  const chunks = csvChunks(source);
  let first: IteratorResult<string> | undefined = await chunks.next();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const chunk = first ?? (await chunks.next());
      first = undefined;
      if (chunk.done) controller.close();
      else controller.enqueue(Buffer.from(chunk.value));
    },
  });
  return {
    headers: { "content-type": "text/csv; charset=utf-8", "content-disposition": `attachment; filename="${name}.csv"` },
    body,
  };
}
