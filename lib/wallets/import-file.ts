// Reads the wallets to import from a CSV file or a workbook, with the readers that statements use.
import { z } from "zod";
import { toMicros } from "@/db/micros";
import { mode, sourceSlug } from "@/lib/api/fields";
import { Refusal } from "@/lib/refusal";
import { Cells } from "@/lib/statements/cells";
import { plainLayout } from "@/lib/statements/layouts/plain";
import { statementMapping, Unreadable } from "@/lib/statements/mapping";
import { withSheets } from "@/lib/statements/open";
import { cellText, plainWord, type Row, type Sheet } from "@/lib/statements/sheet";
import { filledCount, type Table } from "@/lib/statements/table";
import { importedWallet, MAX_IMPORTED, type ImportedWallet } from "./inputs";

const MAX_FILE_MIB = 10;
const MAX_ROWS = 50_000;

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
type Column = keyof typeof HEADERS;
const REQUIRED: Column[] = ["reference", "currency", "balance"];

export const importFileInput = statementMapping.pick({ decimalMark: true, dateOrder: true, encoding: true }).extend({
  file: z.file().max(MAX_FILE_MIB * 2 ** 20, `must be at most ${MAX_FILE_MIB} MiB`),
  mode,
  source: sourceSlug.optional().describe("The source that charges the customers whom the file names."),
});
type Options = z.infer<typeof importFileInput>;

const isHeaderOf = (column: Column, text: string) =>
  HEADERS[column].some((name) => plainWord(name) === plainWord(text));
const isHeaderRow = ({ cells }: Row) =>
  REQUIRED.every((column) => cells.some((cell) => isHeaderOf(column, cellText(cell))));

async function findRows(sheets: Sheet[]): Promise<{ sheet: Sheet; header: Row; rows: Row[] }> {
  for (const sheet of sheets) {
    const all: Row[] = [];
    for await (const rows of sheet.rows()) {
      for (const row of rows) if (filledCount(row) > 0) all.push(row);
      if (all.length > MAX_ROWS) throw new Unreadable(`The file has more than ${MAX_ROWS} rows. Split it.`);
    }
    const start = all.findIndex(isHeaderRow);
    const header = all[start];
    if (header) return { sheet, header, rows: all.slice(start + 1).filter((row) => !isHeaderRow(row)) };
  }
  throw new Unreadable(`No row has the headers ${REQUIRED.join(", ")}.`);
}

function readerOf(sheet: Sheet, header: Row, options: Options) {
  const headers = header.cells.map(cellText);
  const indexes = new Map(
    (Object.keys(HEADERS) as Column[]).map((column) => {
      const matching = headers.flatMap((text, index) => (isHeaderOf(column, text) ? [index] : []));
      if (matching.length > 1)
        throw new Unreadable(`Line ${header.line} has two columns for the ${HEADERS[column][0]}.`);
      return [column, matching[0]];
    }),
  );
  const table: Table = {
    sheet,
    line: header.line,
    headers,
    layout: plainLayout,
    columns: {},
    inUtc: true,
    mapping: {},
  };
  const cells = new Cells(table, options, "UTC");
  /** `Cells` knows only a statement's fields, so one of those is pointed at the column that is wanted. */
  function at(column: Column) {
    table.columns.id = indexes.get(column);
    return "id" as const;
  }
  return { cells, at, width: headers.length };
}

type Reader = ReturnType<typeof readerOf>;

/** Any cell of the file may be the one that shows its decimal mark or the order of its dates. */
function settleFormats({ cells, at }: Reader, rows: Row[]): void {
  for (cells.row of rows)
    for (const column of ["balance", "floor", "target", "chargeAmount", "nextDue"] as const) {
      const settled = column === "nextDue" ? cells.dates.order : cells.numbers.mark;
      try {
        if (!settled && cells.text(at(column))) cells[column === "nextDue" ? "date" : "amount"](at(column));
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
      }
    }
}

function readCharge({ cells, at }: Reader): ImportedWallet["recurringCharges"] & {} {
  if (!(["charge", "chargeAmount", "nextDue"] as const).some((column) => cells.text(at(column)))) return [];
  const dayOfMonth = cells.text(at("dayOfMonth"));
  const reference = cells.id(at("charge"));
  const amount = cells.amount(at("chargeAmount"));
  const nextDueOn = new Date(cells.date(at("nextDue")).from).toISOString().slice(0, 10);
  return [{ reference, amount, nextDueOn, dayOfMonth: dayOfMonth ? Number(dayOfMonth) : undefined }];
}

function readWallet({ cells, at }: Reader, { mode, source }: Options): ImportedWallet {
  const customer = cells.optionalId(at("customer"));
  if (customer && !source) cells.fail(at("customer"), "names a customer, so choose the source that charges them");
  return {
    reference: cells.id(at("reference")),
    currency: cells.currency(at("currency")),
    mode,
    openingBalance: cells.amount(at("balance")),
    floor: cells.optionalAmount(at("floor")),
    topUp: customer
      ? { source, customer, paymentMethod: cells.id(at("paymentMethod")), target: cells.amount(at("target")) }
      : undefined,
  };
}

function readWallets(reader: Reader, rows: Row[], options: Options): ImportedWallet[] {
  const { cells, at, width } = reader;
  const wallets = new Map<string, ImportedWallet>();
  for (cells.row of rows) {
    const { line } = cells.row;
    if (cells.row.cells.slice(width).some(cellText))
      throw new Unreadable(
        `Line ${line} has more cells than the header. A value that holds the separator needs quotation marks.`,
      );
    const earlier = wallets.get(cells.id(at("reference")));
    const recurringCharges = readCharge(reader);
    if (earlier) {
      const balance = cells.optionalAmount(at("balance")) ?? earlier.openingBalance;
      const currency = cells.text(at("currency")).toUpperCase() || earlier.currency;
      if (
        recurringCharges.length === 0 ||
        currency !== earlier.currency ||
        toMicros(balance) !== toMicros(earlier.openingBalance)
      )
        cells.fail(at("reference"), "is on an earlier line too. A further line may only add a charge");
    }
    const parsed = importedWallet.safeParse({ ...(earlier ?? readWallet(reader, options)), recurringCharges });
    const [issue] = parsed.error?.issues ?? [];
    if (!parsed.success) throw new Unreadable(`Line ${line}: ${String(issue?.path.at(-1))} ${issue?.message}.`);
    if (earlier) earlier.recurringCharges?.push(...recurringCharges);
    else wallets.set(parsed.data.reference, parsed.data);
  }
  if (wallets.size === 0) throw new Unreadable("The file has no rows under its header.");
  if (wallets.size > MAX_IMPORTED) throw new Unreadable(`The file has more than ${MAX_IMPORTED} wallets. Split it.`);
  return [...wallets.values()];
}

export async function readImportFile(options: Options): Promise<ImportedWallet[]> {
  try {
    const { sheet, header, rows } = await withSheets(() => options.file.stream(), options, findRows);
    const reader = readerOf(sheet, header, options);
    settleFormats(reader, rows);
    return readWallets(reader, rows, options);
  } catch (error) {
    throw error instanceof Unreadable ? new Refusal(422, `file: ${error.message}`) : error;
  }
}
