import type { Mode } from "@/db/columns";
import { withSheets } from "@/lib/kernel/tables/open";
import { checkWidth, TOTAL_LABEL, type Header } from "@/lib/kernel/tables/rows";
import { cellText, plainWord, type OpenFile, type Row } from "@/lib/kernel/tables/sheet";
import { AmbiguousCell, Unreadable } from "@/lib/kernel/tables/unreadable";
import type { Entry } from "@/lib/providers/contract/entries";
import { AMOUNT_FIELDS, StatementCells } from "@/lib/providers/contract/layout";
import { searchTable, unrecognised, type Knowledge, type Table } from "./table";

const COUNT_LABEL = /^(?:count|liczba|anzahl)\b|^\d+ \p{L}+$/iu;
const MAX_SKIPPED_LINES_NAMED = 20;

export interface ReadOptions extends Knowledge {
  mode: Mode;
  timeZone: string;
}

export interface Statement {
  table: Table;
  /** Throws `Unreadable` at the first bad row. */
  entries: AsyncGenerator<Entry[]>;
  /** Totals, notes and repeated headers. Complete once `entries` is. */
  skipped: { count: number; lines: number[] };
}

export async function* rowsUnder({ sheet, line }: Header): AsyncGenerator<Row[]> {
  for await (const rows of sheet.rows())
    yield (rows[0]?.line ?? 0) > line ? rows : rows.filter((row) => row.line > line);
}

/** Only a row that cannot be a payment is passed over: any row with a date of its own is read, or is a fault. */
function isDecoration(cells: StatementCells, { headers }: Table): boolean {
  const texts = cells.row.cells.map(cellText);
  const filled = texts.filter(Boolean);
  const [first = ""] = filled;
  if (texts.every((text, index) => plainWord(text) === plainWord(headers[index] ?? ""))) return true;
  if (filled.length === 1 && /[\s:#]|^\D+$/.test(first)) return true;
  if (cells.text("status") || cells.text("type")) return TOTAL_LABEL.test(first) && !/\d/.test(cells.text("date"));
  if (filled.some((text) => TOTAL_LABEL.test(text))) return true;
  return !cells.text("date") && (!cells.text("id") || COUNT_LABEL.test(first) || first.endsWith(":"));
}

/** Looks through the whole file for a cell that shows the format. Faults are left for the reading proper to report. */
async function settleFormat(cells: StatementCells, table: Table, ambiguity: AmbiguousCell): Promise<void> {
  const aboutDates = ambiguity.question === "dateOrder";
  const fields = aboutDates ? (["date"] as const) : AMOUNT_FIELDS.filter((field) => cells.has(field));
  // Most cells of an undecided file are ambiguous too, and an exception for each would be slow.
  const showsNothing = aboutDates ? /^(0?\d|1[0-2])[-/](0?\d|1[0-2])[-/]/ : /^-?(\d*|[1-9]\d{0,2}[.,]\d{3})$/;
  for await (const rows of rowsUnder(table))
    for (cells.row of rows)
      for (const field of fields) {
        if (showsNothing.test(cells.text(field))) continue;
        try {
          if (aboutDates) cells.date(field);
          else cells.optionalAmount(field);
        } catch (error) {
          if (!(error instanceof Unreadable)) throw error;
        }
        if (aboutDates ? cells.dates.order : cells.numbers.mark) return;
      }
  throw ambiguity;
}

export function statementOf(table: Table, { mode, timeZone }: ReadOptions): Statement {
  const cells = new StatementCells(table, table.mapping, timeZone);
  const skipped: Statement["skipped"] = { count: 0, lines: [] };
  // Without one, a total row that repeats the date would read as a payment.
  const hasStatus = cells.has("status") || cells.has("type");
  const checksWidth = table.sheet.name === "";

  /** Reading comes first and the question whether the row is a payment at all second, since nearly all are. */
  function readRow(row: Row): Entry | AmbiguousCell | undefined {
    cells.row = row;
    if (!row.cells.some((cell) => cellText(cell) !== "")) return undefined;
    try {
      if (checksWidth && row.cells.length > table.headers.length) checkWidth(row, table);
      if (hasStatus || !TOTAL_LABEL.test(cells.text("id"))) return table.layout.read(cells, mode);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      if (!isDecoration(cells, table)) {
        if (error instanceof AmbiguousCell) return error;
        throw error;
      }
    }
    if (++skipped.count <= MAX_SKIPPED_LINES_NAMED) skipped.lines.push(row.line);
    return undefined;
  }

  async function* entries(): AsyncGenerator<Entry[]> {
    for await (const rows of rowsUnder(table)) {
      const read: Entry[] = [];
      for (const row of rows) {
        let entry = readRow(row);
        for (; entry instanceof AmbiguousCell; entry = readRow(row)) await settleFormat(cells, table, entry);
        if (entry) read.push(entry);
      }
      yield read;
    }
  }
  return { table, entries: entries(), skipped };
}

/** Streams a CSV file or a workbook. The statement can be read only while `work` runs. */
export const withStatement = <T>(open: OpenFile, options: ReadOptions, work: (statement: Statement) => Promise<T>) =>
  withSheets(open, options.mapping, async (sheets) => {
    const { table, header } = await searchTable(sheets, options);
    if (!table) throw unrecognised(header, options);
    return work(statementOf(table, options));
  });
