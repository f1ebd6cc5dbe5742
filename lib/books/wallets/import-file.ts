// Reads the wallets to import from a CSV file or a workbook, with the readers that statements use.
import { z } from "zod";
import { toMicros } from "@/db/micros";
import { mode, sourceSlug } from "@/lib/kernel/api/fields";
import { DAY_MS } from "@/lib/kernel/durations";
import { sumOf } from "@/lib/kernel/money/amount";
import { isCurrency } from "@/lib/kernel/money/currencies";
import { Refusal } from "@/lib/kernel/refusal";
import { Cells } from "@/lib/kernel/tables/cells";
import { fileFormat } from "@/lib/kernel/tables/format";
import { withSheets } from "@/lib/kernel/tables/open";
import { checkWidth, filledCount, TOTAL_LABEL, type Header } from "@/lib/kernel/tables/rows";
import { cellText, plainWord, type Row, type Sheet } from "@/lib/kernel/tables/sheet";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { importedWallet, MAX_IMPORTED, type ImportedWallet } from "./inputs";

const MAX_FILE_MIB = 10;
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
type Column = keyof typeof HEADERS;
const REQUIRED: Column[] = ["reference", "currency", "balance"];

export const importFileInput = fileFormat.extend({
  file: z.file().max(MAX_FILE_MIB * 2 ** 20, `must be at most ${MAX_FILE_MIB} MiB`),
  mode,
  source: sourceSlug.optional().describe("The source that charges the customers whom the file names."),
});
type Options = z.infer<typeof importFileInput>;

type Reader = Cells<Column>;

const COLUMN_BY_WORD = new Map(
  (Object.keys(HEADERS) as Column[]).flatMap((column) => HEADERS[column].map((name) => [plainWord(name), column])),
);
const columnsIn = ({ cells }: Row) => cells.map((cell) => COLUMN_BY_WORD.get(plainWord(cellText(cell))));

function isHeaderRow(row: Row): boolean {
  const columns = columnsIn(row);
  return REQUIRED.every((column) => columns.includes(column));
}

async function findRows(sheets: Sheet[]): Promise<{ header: Header; columns: (Column | undefined)[]; rows: Row[] }> {
  for (const sheet of sheets) {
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
    const start = all.findIndex(isHeaderRow);
    const top = all[start];
    if (!top) continue;
    const header = { sheet, line: top.line, headers: top.cells.map(cellText) };
    const columns = columnsIn(top);
    const twice = columns.find((column, index) => column && columns.indexOf(column) < index);
    if (twice) throw new Unreadable(`Line ${top.line} has two columns for the ${HEADERS[twice][0]}.`);
    return { header, columns, rows: all.slice(start + 1).filter((row) => !isHeaderRow(row)) };
  }
  throw new Unreadable(`No row has the headers ${REQUIRED.join(", ")}.`);
}

/** Any cell of the file may be the one that shows its decimal mark or the order of its dates. */
function settleFormats(cells: Reader, rows: Row[]): void {
  for (cells.row of rows)
    for (const column of ["balance", "floor", "target", "chargeAmount", "nextDue"] as const) {
      const settled = column === "nextDue" ? cells.dates.order : cells.numbers.mark;
      try {
        if (!settled && cells.text(column)) cells[column === "nextDue" ? "date" : "amount"](column);
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
      }
    }
}

/** A total or a note. A customer may be called Total Energies, so only a row that cannot be a wallet's is passed over. */
function isDecoration(cells: Reader, above: Map<string, ImportedWallet>): boolean {
  const filled = cells.row.cells.map(cellText).filter(Boolean);
  const [first = ""] = filled;
  if (filled.length === 1 && /[\s:#]|^\W+$/.test(first)) return true;
  if (!TOTAL_LABEL.test(first) || cells.text("charge") || cells.text("customer")) return false;
  const currency = cells.text("currency").toUpperCase();
  const besidesLabel = plainWord(first.toUpperCase().replace(TOTAL_LABEL, "").replace(currency, ""));
  if (besidesLabel !== "") return false;
  if (!isCurrency(currency)) return true;
  const balances = [...above.values()].filter((wallet) => wallet.currency === currency);
  if (sumOf(balances.map(({ openingBalance }) => toMicros(openingBalance))) !== toMicros(cells.amount("balance")))
    cells.fail("reference", "reads as a total, but is not the sum of the lines above. Remove it, or rename the wallet");
  return true;
}

/** An app could never name a wallet whose reference holds a character that nobody can see. */
function readName(cells: Reader, column: Column): string {
  if (/\p{Cc}/u.test(cells.text(column))) cells.fail(column, "has a line break or another control character");
  return cells.id(column);
}

/** The day as it is written. An instant is on different days in different zones, so only midnight UTC is taken. */
function readDueDay(cells: Reader): string {
  const { from } = cells.date("nextDue");
  const isInstant = cells.date("nextDue", (reading) => reading + 1).from === from;
  if (isInstant && from % DAY_MS !== 0) cells.fail("nextDue", "is a time in some zone. Give the day alone");
  return new Date(from).toISOString().slice(0, 10);
}

function readCharge(cells: Reader): ImportedWallet["recurringCharges"] & {} {
  if (!(["charge", "chargeAmount", "nextDue"] as const).some((column) => cells.text(column))) return [];
  const dayOfMonth = cells.optionalAmount("dayOfMonth");
  const reference = readName(cells, "charge");
  const amount = cells.amount("chargeAmount");
  const nextDueOn = readDueDay(cells);
  return [{ reference, amount, nextDueOn, dayOfMonth: dayOfMonth ? Number(dayOfMonth) : undefined }];
}

function readWallet(cells: Reader, { mode, source }: Options): ImportedWallet {
  if (!cells.text("currency") && cells.text("charge"))
    cells.fail("reference", "is spelt so on no earlier line, so it needs a currency and a balance");
  const customer = cells.optionalId("customer");
  if (!customer && cells.optionalId("paymentMethod"))
    cells.fail("customer", "needs the customer whose payment method it is");
  if (customer && !source) cells.fail("customer", "names a customer, so choose the source that charges them");
  return {
    reference: readName(cells, "reference"),
    currency: cells.currency("currency"),
    mode,
    openingBalance: cells.amount("balance"),
    floor: cells.optionalAmount("floor"),
    topUp: customer
      ? { source, customer, paymentMethod: cells.id("paymentMethod"), target: cells.amount("target") }
      : undefined,
  };
}

function readWallets(cells: Reader, header: Header, rows: Row[], options: Options): ImportedWallet[] {
  const wallets = new Map<string, ImportedWallet>();
  for (cells.row of rows) {
    if (isDecoration(cells, wallets)) continue;
    if (header.sheet.name === "") checkWidth(cells.row, header);
    const earlier = wallets.get(cells.id("reference"));
    const recurringCharges = readCharge(cells);
    if (earlier) {
      const balance = cells.optionalAmount("balance") ?? earlier.openingBalance;
      const currency = cells.text("currency").toUpperCase() || earlier.currency;
      if (
        recurringCharges.length === 0 ||
        currency !== earlier.currency ||
        toMicros(balance) !== toMicros(earlier.openingBalance)
      )
        cells.fail("reference", "is on an earlier line too. A further line may only add a charge");
    }
    const parsed = importedWallet.safeParse({ ...(earlier ?? readWallet(cells, options)), recurringCharges });
    const [issue] = parsed.error?.issues ?? [];
    if (!parsed.success)
      throw new Unreadable(`Line ${cells.row.line}: ${String(issue?.path.at(-1))} ${issue?.message}.`);
    if (earlier) earlier.recurringCharges?.push(...recurringCharges);
    else wallets.set(parsed.data.reference, parsed.data);
  }
  if (wallets.size === 0) throw new Unreadable("The file has no rows under its header.");
  if (wallets.size > MAX_IMPORTED) throw new Unreadable(`The file has more than ${MAX_IMPORTED} wallets. Split it.`);
  return [...wallets.values()];
}

export async function readImportFile(options: Options): Promise<ImportedWallet[]> {
  try {
    const { header, columns, rows } = await withSheets(() => options.file.stream(), options, findRows);
    const indexes = Object.fromEntries(columns.flatMap((column, index) => (column ? [[column, index]] : [])));
    const cells = new Cells<Column>({ ...header, columns: indexes, inUtc: true }, options, "UTC");
    settleFormats(cells, rows);
    return readWallets(cells, header, rows, options);
  } catch (error) {
    throw error instanceof Unreadable ? new Refusal(422, `file: ${error.message}`) : error;
  }
}
