// Reads the rows under a header, where a late cell may be the first to show the decimal mark or the order of dates.
import type { Cells } from "./cells";
import { MAX_COLUMNS, MAX_TITLE_ROWS } from "./limits";
import { filledCount, type Header } from "./rows";
import type { Row, Sheet } from "./sheet";
import { AmbiguousCell, Unreadable } from "./unreadable";

/** The rows among which a header is sought. */
export async function topRows(sheet: Sheet): Promise<Row[]> {
  const top: Row[] = [];
  for await (const rows of sheet.rows()) {
    top.push(...rows.filter((row) => filledCount(row) > 0).slice(0, MAX_TITLE_ROWS - top.length));
    if (top.length === MAX_TITLE_ROWS) break;
  }
  const wide = top.find(({ cells }) => cells.length > MAX_COLUMNS);
  if (wide) throw new Unreadable(`Line ${wide.line} has more than ${MAX_COLUMNS} columns.`);
  return top;
}

export async function* filledRowsUnder({ sheet, line }: Header): AsyncGenerator<Row[]> {
  for await (const rows of sheet.rows()) yield rows.filter((row) => row.line > line && filledCount(row) > 0);
}

interface Fields<Name extends string> {
  dates: Name[];
  amounts: Name[];
}

/** Faults are left for the reading proper to report. */
async function settle<Name extends string>(
  cells: Cells<Name>,
  header: Header,
  fields: Fields<Name>,
  doubt: AmbiguousCell,
) {
  const aboutDates = doubt.question === "dateOrder";
  for await (const rows of filledRowsUnder(header))
    for (cells.row of rows)
      for (const field of aboutDates ? fields.dates : fields.amounts) {
        try {
          if (aboutDates) cells.date(field);
          else cells.optionalAmount(field);
        } catch (error) {
          if (!(error instanceof Unreadable)) throw error;
        }
        if (aboutDates ? cells.dates.order : cells.numbers.mark) return;
      }
  throw doubt;
}

/** Puts each row into `cells` and calls `read`, which must change nothing if it throws. After each batch it yields what `take` gives. */
export async function* visitRows<Name extends string, Batch>(
  cells: Cells<Name>,
  header: Header,
  fields: Fields<Name>,
  read: () => void,
  take: () => Batch,
): AsyncGenerator<Batch> {
  function attempt(row: Row): AmbiguousCell | undefined {
    cells.row = row;
    try {
      read();
    } catch (error) {
      if (error instanceof AmbiguousCell) return error;
      throw error;
    }
  }
  for await (const rows of filledRowsUnder(header)) {
    for (const row of rows)
      for (let doubt = attempt(row); doubt; doubt = attempt(row)) await settle(cells, header, fields, doubt);
    yield take();
  }
}

const TIME_OF_DAY = /(?<=\d)(?:T|,?\s+)\d\d?:\d\d.*$/;

/** The day that a cell names. Its time and zone are left out, since they could move it to another day. */
export function dayIn<Name extends string>(cells: Cells<Name>, field: Name, column: number | undefined): string {
  const cell = cells.row.cells[column ?? -1];
  if (column !== undefined && typeof cell === "string" && cell.includes(":"))
    cells.row.cells[column] = cell.replace(TIME_OF_DAY, "");
  return new Date(cells.date(field).from).toISOString().slice(0, 10);
}
