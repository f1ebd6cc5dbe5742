// Reads the wallets to import from a CSV file or a workbook. Each cell is used, refused, or listed as left out.
import { z } from "zod";
import { fileFormat } from "@/db/formats/file-format";
import { mode, sourceSlug } from "@/lib/kernel/api/fields";
import { Refusal } from "@/lib/kernel/refusal";
import { Cells } from "@/lib/kernel/tables/cells";
import { withSheets } from "@/lib/kernel/tables/open";
import { checkWidth } from "@/lib/kernel/tables/rows";
import { cellText, type Row } from "@/lib/kernel/tables/sheet";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt } from "@/lib/kernel/text";
import {
  addLine,
  beginWallet,
  checked,
  checkTotal,
  isNote,
  isTotal,
  readName,
  type Reader,
  type Stated,
} from "./import-lines";
import { findWalletTable, type Column, type WalletTable } from "./import-table";
import { importedWallet, MAX_IMPORTED, type ImportedWallet } from "./inputs";

const MAX_FILE_MIB = 10;
/** Each is checked against the lines around it. */
const MAX_TOTALS = 200;

export const importFileInput = fileFormat.extend({
  file: z.file().max(MAX_FILE_MIB * 2 ** 20, `must be at most ${MAX_FILE_MIB} MiB`),
  mode,
  source: sourceSlug.optional().describe("The source that charges the customers whom the file names."),
});
type Options = z.infer<typeof importFileInput>;

export const importedFile = z.object({
  wallets: z.array(importedWallet).describe("What the file holds, as `POST /wallets/import` takes it."),
  passedOver: z
    .array(z.object({ line: z.int(), as: z.enum(["title", "note", "total"]), text: z.string() }))
    .describe("Each line that is not empty and is no wallet's."),
  notRead: z.array(z.string()).describe("Columns whose header means nothing here, and other sheets."),
});
type ImportedFile = z.infer<typeof importedFile>;
type PassedOver = ImportedFile["passedOver"][number];

const passed = ({ line, cells }: Row, as: PassedOver["as"]): PassedOver => ({
  line,
  as,
  text: excerpt(cells.map(cellText).filter(Boolean).join(" | "), 200),
});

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

function finishWallet({ line, settings, charges, ...named }: Stated, { mode, source }: Options): ImportedWallet {
  const { balance, floor, customer, paymentMethod, target } = settings;
  const topUp = { customer, "payment method": paymentMethod, target };
  const lacking = Object.entries(topUp).flatMap(([name, value]) => (value ? [] : name));
  if (lacking.length === 1 || lacking.length === 2)
    throw new Unreadable(
      `Line ${line} needs the ${lacking.join(" and the ")}: top-ups take a customer, a payment method and a target.`,
    );
  if (customer && !source)
    throw new Unreadable(`Line ${line} names a customer, so choose the source that charges them.`);
  return checked(line, importedWallet, {
    ...named,
    mode,
    openingBalance: balance,
    floor,
    topUp: customer ? { source, customer, paymentMethod, target } : undefined,
    recurringCharges: charges,
  });
}

function checkTotals(cells: Reader, totals: Row[], wallets: Stated[]): void {
  if (totals.length > MAX_TOTALS) throw new Unreadable(`The file has more than ${MAX_TOTALS} totals. Remove them.`);
  let previous = 0;
  for (cells.row of totals) {
    const above = wallets.filter(({ line }) => line < cells.row.line);
    checkTotal(
      cells,
      [above, above.filter(({ line }) => line > previous), wallets].filter(({ length }) => length > 0),
    );
    previous = cells.row.line;
  }
}

function readWallets(table: WalletTable, options: Options): ImportedFile {
  const cells = new Cells<Column>({ ...table, inUtc: true }, options, "UTC");
  settleFormats(cells, table.rows);
  const stated = new Map<string, Stated>();
  const notes: Row[] = [];
  const totals: Row[] = [];
  for (cells.row of table.rows) {
    if (isNote(cells)) notes.push(cells.row);
    else if (isTotal(cells)) totals.push(cells.row);
    else {
      checkWidth(cells.row, table);
      const reference = readName(cells, "reference");
      const wallet = stated.get(reference) ?? beginWallet(cells, reference);
      addLine(cells, wallet);
      stated.set(reference, wallet);
    }
  }
  if (stated.size === 0) throw new Unreadable("The file has no rows under its header.");
  if (stated.size > MAX_IMPORTED) throw new Unreadable(`The file has more than ${MAX_IMPORTED} wallets. Split it.`);
  checkTotals(cells, totals, [...stated.values()]);
  return {
    wallets: [...stated.values()].map((wallet) => finishWallet(wallet, options)),
    passedOver: [
      ...table.titles.map((row) => passed(row, "title")),
      ...notes.map((row) => passed(row, "note")),
      ...totals.map((row) => passed(row, "total")),
    ].sort((a, b) => a.line - b.line),
    notRead: table.notRead,
  };
}

export async function readImportFile(options: Options): Promise<ImportedFile> {
  try {
    return readWallets(await withSheets(() => options.file.stream(), options, findWalletTable), options);
  } catch (error) {
    throw error instanceof Unreadable ? new Refusal(422, `file: ${error.message}`) : error;
  }
}
