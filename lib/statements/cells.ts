import { isCurrency } from "@/lib/money/currencies";
import { excerpt, storableId } from "@/lib/text";
import type { StatusMeaning } from "./choices";
import { DateReader, type Span } from "./dates";
import type { Field } from "./layouts/layout";
import { AmbiguousCell, BadCell, Unreadable, type Mapping, type Question } from "./mapping";
import { NumberReader } from "./numbers";
import { columnLetters, type Cell, type Row } from "./sheet";
import { statusMeanings } from "./statuses";
import type { Header, Table } from "./table";
import { wallClockOf, type WallClock } from "./wall-clock";

const SIMPLE_ID = /^[\w-]{1,255}$/;
const SCIENTIFIC = /^\d[.,]\d+E\+\d+$/i;
/** Spreadsheets keep an id from turning into a number with ="0123" or '0123. */
const GUARDED_TEXT = /^(?:="(.*)"|"(.*)"|'(.*))$/;
/** Not the joiners, which are part of some scripts and of emoji. */
const INVISIBLE = /[\u200b\u200e\u200f\ufeff]/g;
const LOST_DIGITS =
  "is a number whose last digits a spreadsheet has dropped. Export the file again with this column as text";

/** Reads the current row by field. Each fault names its line and cell. */
export class Cells<Name extends string = Field> {
  row: Row = { line: 0, cells: [] };
  readonly numbers: NumberReader;
  readonly dates: DateReader;
  private readonly columns: Map<string, number | undefined>;
  private readonly clock: WallClock;
  private readonly meaningOf: ReturnType<typeof statusMeanings>;

  constructor(
    private readonly table: Header & Pick<Table, "inUtc"> & { columns: Partial<Record<Name, number>> },
    readonly mapping: Mapping,
    companyTimeZone: string,
  ) {
    this.columns = new Map(Object.entries<number | undefined>(table.columns));
    this.numbers = new NumberReader(mapping.decimalMark);
    this.dates = new DateReader(table.sheet.countsFrom1904, mapping.dateOrder);
    this.clock = table.inUtc ? (reading) => reading : wallClockOf(mapping.timeZone ?? companyTimeZone);
    this.meaningOf = statusMeanings(mapping.statuses);
  }

  has(field: Name): boolean {
    return this.columns.get(field) !== undefined;
  }

  text(field: Name): string {
    return String(this.cell(field));
  }

  /** Empty if the cell is. */
  optionalId(field: Name): string {
    const cell = this.cell(field);
    if (typeof cell === "number") return Math.abs(cell) < 1e15 ? String(cell) : this.fail(field, LOST_DIGITS);
    if (cell === "" || SIMPLE_ID.test(cell)) return cell;
    if (SCIENTIFIC.test(cell)) this.fail(field, LOST_DIGITS);
    return storableId(cell.replace(GUARDED_TEXT, "$1$2$3").replace(INVISIBLE, ""));
  }

  id(field: Name): string {
    const id = this.optionalId(field);
    if (id.includes("\ufffd")) this.fail(field, "is not an id");
    return id || this.fail(field, "needs an id");
  }

  amount(field: Name): string {
    return this.optionalAmount(field) ?? this.fail(field, "needs an amount");
  }

  optionalAmount(field: Name): string | undefined {
    const cell = this.cell(field);
    try {
      return cell === "" || cell === "-" ? undefined : this.numbers.read(cell);
    } catch (error) {
      throw this.located(field, error);
    }
  }

  currency(field: Name): string {
    const text = this.text(field);
    if (isCurrency(text)) return text;
    if (!this.has(field) && this.mapping.currency) return this.mapping.currency;
    if (!this.has(field))
      throw new Unreadable("Choose the column that holds the currency, or name that of the whole file.", "columns");
    const code = text.toUpperCase();
    return isCurrency(code) ? code : this.fail(field, "is not an ISO 4217 currency code, such as EUR");
  }

  date(field: Name, clock = this.clock): Span {
    try {
      return this.dates.read(this.cell(field), clock);
    } catch (error) {
      throw this.located(field, error);
    }
  }

  status(field: Name): StatusMeaning {
    const word = this.text(field);
    if (!word) this.fail(field, "needs a status");
    return this.meaningOf(word) ?? this.fail(field, "is not a known status. Say what it means", "statuses");
  }

  fail(field: Name, problem: string, question?: Question): never {
    throw this.located(field, new BadCell(problem, question));
  }

  private cell(field: Name): Cell {
    const index = this.columns.get(field);
    if (index === undefined) return "";
    const cell = this.row.cells[index] ?? "";
    return typeof cell === "string" ? cell.trim() : cell;
  }

  private located(field: Name, error: unknown): unknown {
    if (!(error instanceof BadCell)) return error;
    const index = this.columns.get(field);
    const { line } = this.row;
    if (index === undefined) return new Unreadable(`Line ${line} ${error.message}, but the file has no column for it.`);
    const text = this.text(field);
    const place = `Line ${line}, cell ${columnLetters(index)}${line} (${excerpt(this.table.headers[index] ?? "", 60)})`;
    const value = text ? `"${excerpt(text, 60)}"` : "the empty cell";
    if (text.includes("\ufffd"))
      return new Unreadable(
        `${place}: ${value} has a character in another encoding. Say which the file uses.`,
        "encoding",
      );
    const Fault = error instanceof AmbiguousCell ? AmbiguousCell : Unreadable;
    return new Fault(`${place}: ${value} ${error.message}.`, error.question);
  }
}
