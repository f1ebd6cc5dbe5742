import type { FileFormat } from "@/db/formats/file-format";
import { wallClockOf, type WallClock } from "@/lib/kernel/calendar/wall-clock";
import { timeZone } from "@/lib/kernel/company/fields";
import { isCurrency } from "@/lib/kernel/money/currencies";
import { excerpt, storableId } from "@/lib/kernel/text";
import { AMBIGUOUS_ZONE, DateReader, offsetOf, type Span } from "./dates";
import { NumberReader } from "./numbers";
import type { Header } from "./rows";
import { columnLetters, isInDoubt, type Cell, type Row } from "./sheet";
import { AmbiguousCell, BadCell, encodingQuestion, Unreadable, type Question } from "./unreadable";

const SIMPLE_ID = /^[\w-]{1,255}$/;
const SCIENTIFIC = /^\d[.,]\d+E\+\d+$/i;
/** Spreadsheets keep an id from turning into a number with ="0123" or '0123. */
const GUARDED_TEXT = /^(?:="(.*)"|"(.*)"|'(.*))$/;
/** Invisible characters, but not the joiners, which are part of some scripts and of emoji. */
const INVISIBLE = /[\u200b\u200e\u200f\ufeff]/g;
const LOST_DIGITS =
  "is a number whose last digits a spreadsheet has dropped. Export the file again with this column as text";

export interface Columns<Name extends string> extends Header {
  /** The index of the column that holds each field. */
  columns: Partial<Record<Name, number>>;
  /** Whether times that state no zone are in UTC. */
  inUtc: boolean;
}

/** What a person has said about the whole file. */
export interface Answers extends FileFormat {
  currency?: string;
  timeZone?: string;
}

/** Reads the current row by field. Each fault names its line and cell. */
export class Cells<Name extends string> {
  row: Row = { line: 0, cells: [] };
  readonly numbers: NumberReader;
  readonly dates: DateReader;
  private readonly columns: Map<string, number | undefined>;
  private readonly clock: WallClock;
  private readonly answeredClock: WallClock | undefined;
  /** Most rows have the currency of the one before. */
  private lastCurrency = { written: "EUR", code: "EUR" };
  private readonly clocksByZone = new Map<string, WallClock>();

  constructor(
    private readonly table: Columns<Name>,
    readonly answers: Answers,
    companyTimeZone: string,
  ) {
    this.columns = new Map(Object.entries<number | undefined>(table.columns));
    this.numbers = new NumberReader(answers.decimalMark);
    this.answeredClock = answers.timeZone === undefined ? undefined : wallClockOf(answers.timeZone);
    this.dates = new DateReader(table.sheet.countsFrom1904, answers.dateOrder, this.answeredClock);
    this.clock = table.inUtc ? (reading) => reading : (this.answeredClock ?? wallClockOf(companyTimeZone));
  }

  has(field: Name): boolean {
    return this.columns.get(field) !== undefined;
  }

  text(field: Name): string {
    const cell = this.cell(field);
    return typeof cell === "string" ? cell : String(cell);
  }

  /** Empty if the cell is. */
  optionalId(field: Name): string {
    const cell = this.cell(field);
    if (typeof cell === "number") return Math.abs(cell) < 1e15 ? String(cell) : this.fail(field, LOST_DIGITS);
    if (cell === "" || SIMPLE_ID.test(cell)) return cell;
    if (SCIENTIFIC.test(cell)) this.fail(field, LOST_DIGITS);
    if (isInDoubt(this.table.sheet, cell)) this.fail(field, "cannot be read");
    return storableId(cell.replace(GUARDED_TEXT, "$1$2$3").replace(INVISIBLE, ""));
  }

  id(field: Name): string {
    return this.optionalId(field) || this.fail(field, "needs an id");
  }

  amount(field: Name, currency?: string): string {
    return this.optionalAmount(field, currency) ?? this.fail(field, "needs an amount");
  }

  /** Given the row's currency, it refuses an amount that is written in another. */
  optionalAmount(field: Name, currency?: string): string | undefined {
    const cell = this.cell(field);
    try {
      return cell === "" || cell === "-" ? undefined : this.numbers.read(cell, currency);
    } catch (error) {
      throw this.located(field, error);
    }
  }

  currency(field: Name): string {
    const text = this.text(field);
    if (text === this.lastCurrency.written) return this.lastCurrency.code;
    if (!this.has(field) && this.answers.currency) return this.answers.currency;
    if (!this.has(field))
      throw new Unreadable("Choose the column that holds the currency, or name that of the whole file.", "columns");
    const code = isCurrency(text) ? text : text.normalize("NFKC").toUpperCase();
    if (!isCurrency(code)) this.fail(field, "is not an ISO 4217 currency code, such as EUR");
    this.lastCurrency = { written: text, code };
    return code;
  }

  date(field: Name, clock = this.clock, timeField?: Name): Span {
    try {
      const day = this.cell(field);
      const time = timeField === undefined ? "" : this.cell(timeField);
      return time === "" ? this.dates.read(day, clock) : this.dates.readApart(day, time, clock);
    } catch (error) {
      throw this.located(field, error);
    }
  }

  /** The clock of the zone that a cell names. Undefined if the cell is empty. */
  clockIn(field: Name): WallClock | undefined {
    const zone = this.text(field);
    let clock = this.clocksByZone.get(zone);
    if (clock || zone === "") return clock;
    const offset = offsetOf(zone);
    if (offset !== undefined) clock = (reading) => reading - offset;
    else if (zone.includes("/") && timeZone.safeParse(zone).success) clock = wallClockOf(zone);
    else return this.answeredClock ?? this.fail(field, AMBIGUOUS_ZONE, "timeZone");
    this.clocksByZone.set(zone, clock);
    return clock;
  }

  /** A word that is shown to a person, and remembered as they answer it. */
  word(field: Name): string {
    const word = this.text(field);
    return isInDoubt(this.table.sheet, word) ? this.fail(field, "cannot be read") : excerpt(word, 100);
  }

  fail(field: Name, problem: string, question?: Question): never {
    throw this.located(field, new BadCell(problem, question));
  }

  private cell(field: Name): Cell {
    const index = this.columns.get(field);
    if (index === undefined) return "";
    const cell = this.row.cells[index] ?? "";
    return typeof cell === "string" && cell !== "" ? cell.trim() : cell;
  }

  private located(field: Name, error: unknown): unknown {
    if (!(error instanceof BadCell)) return error;
    const index = this.columns.get(field);
    const { line } = this.row;
    if (index === undefined) return new Unreadable(`Line ${line} ${error.message}, but the file has no column for it.`);
    const text = this.text(field);
    const place = `Line ${line}, cell ${columnLetters(index)}${line} (${excerpt(this.table.headers[index] ?? "", 60)})`;
    const value = text ? `"${excerpt(text, 60)}"` : "the empty cell";
    if (!(error instanceof AmbiguousCell) && isInDoubt(this.table.sheet, text))
      return encodingQuestion(`${place}: ${value}`);
    const Fault = error instanceof AmbiguousCell ? AmbiguousCell : Unreadable;
    return new Fault(`${place}: ${value} ${error.message}.`, error.question);
  }
}
