import type { Mode } from "@/db/columns";
import { withSheets } from "@/lib/kernel/tables/open";
import { checkWidth, TOTAL_LABEL, type Header } from "@/lib/kernel/tables/rows";
import { cellText, type OpenFile, type Row } from "@/lib/kernel/tables/sheet";
import { AmbiguousCell, Unreadable } from "@/lib/kernel/tables/unreadable";
import type { Entry } from "@/lib/providers/contract/entries";
import { AMOUNT_FIELDS, StatementCells } from "@/lib/providers/contract/layout";
import { asDecoration } from "./decoration";
import { findSigns, type ShownSigns } from "./signs";
import { searchTable, unrecognised, type Knowledge, type Table } from "./table";

export interface ReadOptions extends Knowledge {
  mode: Mode;
  /** The source's own options. */
  settings: Record<string, unknown>;
  pointId?: string | null;
  timeZone: string;
}

export interface Statement {
  table: Table;
  /** Throws `Unreadable` at the first bad row. */
  entries: AsyncGenerator<Entry[]>;
  /** Known once the entries are read. */
  shownSigns(): ShownSigns;
}

export async function* rowsUnder({ sheet, line }: Header): AsyncGenerator<Row[]> {
  for await (const rows of sheet.rows())
    yield (rows[0]?.line ?? 0) > line ? rows : rows.filter((row) => row.line > line);
}

/** Looks through the whole file for a cell that shows the format. Faults are left for the reading proper to report. */
async function settleFormat(cells: StatementCells, table: Table, ambiguity: AmbiguousCell): Promise<void> {
  const aboutDates = ambiguity.question === "dateOrder";
  const fields = aboutDates
    ? (["date", "bookedDate", "arrivalDate"] as const).filter((field) => cells.has(field))
    : AMOUNT_FIELDS.filter((field) => cells.has(field));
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

export function statementOf(table: Table, options: ReadOptions): Statement {
  const cells = new StatementCells(table, table.mapping, options.timeZone);
  // Without one, a total row that repeats the date would read as a payment.
  const hasStatus = cells.has("status") || cells.has("type");
  const checksWidth = table.sheet.name === "";

  /** Reading comes first and the question whether the row is a payment at all second, since nearly all are. */
  function readRow(row: Row): Entry | AmbiguousCell | undefined {
    cells.row = row;
    if (!row.cells.some((cell) => cellText(cell) !== "")) return undefined;
    try {
      if (checksWidth && row.cells.length > table.headers.length) checkWidth(row, table);
      const isTotal = !hasStatus && TOTAL_LABEL.test(cells.text("id"));
      const entry = (isTotal && decoration()) || table.layout.read(cells, options);
      return (entry.kind === "unknown" && decoration()) || entry;
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      const entry = decoration();
      if (entry) return entry;
      if (error instanceof AmbiguousCell) return error;
      throw error;
    }
  }

  const decoration = () => asDecoration(cells, table);

  let shown: ShownSigns = {};

  async function* entries(): AsyncGenerator<Entry[]> {
    if (table.mapping.columns?.type)
      ({ signs: cells.signs, shown } = await findSigns(cells, rowsUnder(table), table.mapping));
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
  return { table, entries: entries(), shownSigns: () => shown };
}

/** Streams a CSV file or a workbook. The statement can be read only while `work` runs. */
export const withStatement = <T>(open: OpenFile, options: ReadOptions, work: (statement: Statement) => Promise<T>) =>
  withSheets(open, options.mapping, async (sheets) => {
    const { table, header } = await searchTable(sheets, options);
    if (!table) throw unrecognised(header, options);
    return work(statementOf(table, options));
  });
