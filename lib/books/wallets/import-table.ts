// Finds the table of wallets in a file, and says what of the file lies outside it.
import { filledCount, type Header } from "@/lib/kernel/tables/rows";
import { cellText, columnLetters, plainWord, type Row, type Sheet } from "@/lib/kernel/tables/sheet";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt } from "@/lib/kernel/text";

const MAX_ROWS = 50_000;
/** Every row is held in memory, and a small workbook can unpack to a great deal. */
const MAX_CELLS_AND_CHARS = 15_000_000;

const HEADERS = {
  reference: ["reference", "wallet"],
  currency: ["currency"],
  balance: ["balance", "opening balance"],
  customer: ["customer"],
  paymentMethod: ["payment method"],
  floor: ["floor"],
  target: ["target"],
  charge: ["charge"],
  chargeAmount: ["charge amount"],
  nextDue: ["next due", "next due on", "next due date"],
  dayOfMonth: ["day of month"],
};
export type Column = keyof typeof HEADERS;
const REQUIRED: Column[] = ["reference", "currency", "balance"];

export interface WalletTable extends Header {
  columns: Partial<Record<Column, number>>;
  rows: Row[];
  /** What stands above the header, and the header where it is repeated. */
  titles: Row[];
  /** Columns and sheets that hold something and are not read, by name. */
  notRead: string[];
}

const COLUMN_BY_WORD = new Map(
  (Object.keys(HEADERS) as Column[]).flatMap((column) => HEADERS[column].map((name) => [plainWord(name), column])),
);
const columnsIn = ({ cells }: Row) => cells.map((cell) => COLUMN_BY_WORD.get(plainWord(cellText(cell))));

function isHeaderRow(row: Row): boolean {
  const columns = columnsIn(row);
  return REQUIRED.every((column) => columns.includes(column));
}

async function filledRows(sheet: Sheet): Promise<Row[]> {
  const all: Row[] = [];
  let size = 0;
  for await (const rows of sheet.rows()) {
    for (const row of rows.filter(filledCount)) {
      all.push(row);
      for (const cell of row.cells) size += 1 + String(cell).length;
    }
    if (size > MAX_CELLS_AND_CHARS)
      throw new Unreadable("The file holds too much once it is unpacked. Remove other columns, or split it.");
    if (all.length > MAX_ROWS) throw new Unreadable(`The file has more than ${MAX_ROWS} rows. Split it.`);
  }
  return all;
}

function tableOf(sheet: Sheet, all: Row[], top: Row): WalletTable {
  const named = columnsIn(top);
  const twice = named.find((column, index) => column && named.indexOf(column) < index);
  if (twice) throw new Unreadable(`Line ${top.line} has two columns for the ${HEADERS[twice][0]}.`);
  const repeats = new Set(all.filter((row) => row !== top && isHeaderRow(row)));
  for (const repeat of repeats)
    if (columnsIn(repeat).some((column, index) => column !== named[index]))
      throw new Unreadable(`Line ${repeat.line} begins a table with other columns. Import it as a file of its own.`);

  const rows = all.filter((row) => row.line > top.line && !repeats.has(row));
  const headers = top.cells.map(cellText);
  const isUnread = (index: number) => !named[index] && rows.some(({ cells }) => cellText(cells[index]));
  return {
    sheet,
    line: top.line,
    headers,
    columns: Object.fromEntries(named.flatMap((column, index) => (column ? [[column, index]] : []))),
    rows,
    titles: all.filter((row) => row.line < top.line || repeats.has(row)),
    notRead: headers.flatMap((name, index) =>
      isUnread(index) ? `column ${columnLetters(index)}${name && ` (${excerpt(name, 60)})`}` : [],
    ),
  };
}

export async function findWalletTable(sheets: Sheet[]): Promise<WalletTable> {
  for (const sheet of sheets) {
    const all = await filledRows(sheet);
    const top = all.find(isHeaderRow);
    if (!top) continue;
    const table = tableOf(sheet, all, top);
    const others = sheets.filter((other) => other !== sheet).map(({ name }) => `sheet "${excerpt(name, 60)}"`);
    return { ...table, notRead: [...table.notRead, ...others] };
  }
  throw new Unreadable(`No row has the headers ${REQUIRED.join(", ")}.`);
}
