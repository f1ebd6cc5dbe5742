// Reads an app's export of its orders. Only three columns matter; the rest are not looked at.
import { z } from "zod";
import { fileFormat } from "@/db/formats/file-format";
import { toMicros } from "@/db/micros";
import { currency } from "@/lib/kernel/api/fields";
import { Refusal } from "@/lib/kernel/refusal";
import { Cells, type Columns } from "@/lib/kernel/tables/cells";
import { MAX_TITLE_ROWS } from "@/lib/kernel/tables/limits";
import { withSheets } from "@/lib/kernel/tables/open";
import { checkWidth, filledCount, TOTAL_LABEL } from "@/lib/kernel/tables/rows";
import { cellText, plainWord, type Row, type Sheet } from "@/lib/kernel/tables/sheet";
import { AmbiguousCell, Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt } from "@/lib/kernel/text";
import { MAX_ORDERS, type ListedOrder } from "./orders";

const header = z.string().trim().min(1).max(200).optional();

export const fileAnswers = z.object({
  referenceColumn: header.describe("The header of the orders' references, if the file's is not recognised."),
  amountColumn: header.describe("Likewise for the amounts, which are in major units."),
  currency: currency.optional().describe("For a file that has no column of currencies."),
  decimalMark: fileFormat.shape.decimalMark,
  encoding: fileFormat.shape.encoding,
});
type Answers = z.infer<typeof fileAnswers>;

type Field = "reference" | "amount" | "currency";

/** The likeliest first. */
const HEADERS: Record<Field, string[]> = {
  reference: ["reference", "order reference", "order number", "order no", "order id", "order", "payment id", "id"],
  amount: ["amount", "total", "order total", "total amount", "grand total"],
  currency: ["currency", "currency code", "order currency"],
};

function columnOf({ line, cells }: Row, names: string[]): number | undefined {
  const words = cells.map((cell) => plainWord(cellText(cell)));
  const word = names.map(plainWord).find((name) => name !== "" && words.includes(name));
  if (word === undefined) return undefined;
  if (words.indexOf(word) !== words.lastIndexOf(word))
    throw new Unreadable(
      `Line ${line} has two columns named "${cellText(cells[words.indexOf(word)])}". Rename or remove one.`,
    );
  return words.indexOf(word);
}

async function* filledRows(sheet: Sheet, afterLine = 0): AsyncGenerator<Row> {
  for await (const rows of sheet.rows()) yield* rows.filter((row) => row.line > afterLine && filledCount(row) > 0);
}

async function findTable(sheets: Sheet[], { referenceColumn, amountColumn }: Answers): Promise<Columns<Field>> {
  let widest: Row | undefined;
  for (const sheet of sheets) {
    let looked = 0;
    for await (const row of filledRows(sheet)) {
      if (++looked > MAX_TITLE_ROWS) break;
      if (!widest || filledCount(row) > filledCount(widest)) widest = row;
      const reference = columnOf(row, referenceColumn ? [referenceColumn] : HEADERS.reference);
      const amount =
        reference === undefined ? undefined : columnOf(row, amountColumn ? [amountColumn] : HEADERS.amount);
      if (amount === undefined) continue;
      const columns = { reference, amount, currency: columnOf(row, HEADERS.currency) };
      return { sheet, line: row.line, headers: row.cells.map(cellText), columns, inUtc: true };
    }
  }
  if (!widest) throw new Unreadable("The file has no rows.");
  const found = excerpt(widest.cells.map(cellText).join(", "), 300);
  throw new Unreadable(
    `No row has the headers "${referenceColumn ?? "reference"}" and "${amountColumn ?? "amount"}". Line ${widest.line} has: ${found}. Say which columns hold the reference and the amount.`,
  );
}

/** A row with a reference and an amount is an order, unless it says that it is a total. */
function isDecoration(cells: Cells<Field>, { headers }: Columns<Field>): boolean {
  const texts = cells.row.cells.map(cellText);
  const [first = "", ...others] = texts.filter(Boolean);
  const reference = cells.text("reference");
  if (texts.every((text, index) => plainWord(text) === plainWord(headers[index] ?? ""))) return true;
  if (others.length === 0) return /\s|:$/.test(first) || reference === "";
  if (reference === "") return TOTAL_LABEL.test(first);
  return TOTAL_LABEL.test(reference) && !/\d/.test(reference);
}

async function readRows(table: Columns<Field>, answers: Answers): Promise<ListedOrder[]> {
  const cells = new Cells(table, answers, "UTC");
  function readOrder(row: Row): ListedOrder {
    cells.row = row;
    const [reference, currency] = [cells.id("reference"), cells.currency("currency")];
    return { reference, currency, amount: toMicros(cells.amount("amount", currency)) };
  }

  const orders: ListedOrder[] = [];
  // 1.234 can be read once a later amount has shown the decimal mark.
  const undecided: Row[] = [];
  for await (const row of filledRows(table.sheet, table.line)) {
    cells.row = row;
    if (isDecoration(cells, table)) continue;
    if (table.sheet.name === "") checkWidth(row, table);
    if (orders.length + undecided.length === MAX_ORDERS)
      throw new Unreadable(`It has more than ${MAX_ORDERS} rows. Split it by date.`);
    try {
      orders.push(readOrder(row));
    } catch (error) {
      if (!(error instanceof AmbiguousCell)) throw error;
      undecided.push(row);
    }
  }
  return [...orders, ...undecided.map(readOrder)];
}

export async function readOrdersFile(file: Blob, answers: Answers): Promise<ListedOrder[]> {
  const open = () => file.stream() as AsyncIterable<Uint8Array>;
  try {
    return await withSheets(open, answers, async (sheets) => {
      const table = await findTable(sheets, answers);
      if (table.columns.currency === undefined && !answers.currency)
        throw new Refusal(422, "currency: is required, since the file has no column of currencies");
      return readRows(table, answers);
    });
  } catch (error) {
    throw error instanceof Unreadable ? new Refusal(422, `file: ${error.message}`) : error;
  }
}
