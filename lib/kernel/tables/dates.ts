import type { FileFormat } from "@/db/formats/file-format";
import type { WallClock } from "@/lib/kernel/calendar/wall-clock";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { plainWord, type Cell } from "./sheet";
import { AmbiguousCell, BadCell } from "./unreadable";

type DateOrder = NonNullable<FileFormat["dateOrder"]>;

/** The first and last millisecond that a cell may mean. They differ for a day without a time. */
export interface Span {
  from: number;
  to: number;
}

/** The forms that most files use, whose digits stand at known places and can be read several times quicker. */
const COMMON = /^(?:\d{4}-\d\d-\d\d|\d\d[./]\d\d[./]\d{4})[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3})?Z?$/;
const TIME = /(?:T|,?\s+(?:at\s+)?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*(?:([ap])\.?m\.?)?\s*(.*)$/i;
const COMPACT = /^(\d{8})T?(\d\d)(\d\d)(\d\d)(?!\d)/;
/** What follows an offset only to name it, as in +01:00[Europe/Warsaw]. */
const ZONE_NAME = /(?<=\d)\s*[[(].*$/;
const OFFSET = /^(?:UTC|GMT)?\s*([+-])(\d\d?)(?::?(\d\d))?$/i;
const YEAR_FIRST = /^(\d{4})([-/.]?)\s?(\d\d?)\2\s?(\d\d?)\.?$/;
const YEAR_LAST = /^(\d\d?)([-/.])\s?(\d\d?)\2\s?(\d{4}|\d\d)\.?$/;
const NAMED_DAY_FIRST = /^(\d\d?)(?:st|nd|rd|th)?[-/.\s]*(\p{L}+)[-/.,\s]*(\d{4}|\d\d)(?: r\.)?$/u;
const NAMED_MONTH_FIRST = /^(\p{L}+)[-/.\s]+(\d\d?)(?:st|nd|rd|th)?[-/,\s]+(\d{4}|\d\d)$/u;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+/i;

/** Abbreviations with several meanings, such as IST and CST, are left out. */
const ZONE_HOURS = new Map(
  Object.entries({
    Z: 0,
    UTC: 0,
    GMT: 0,
    WET: 0,
    WEST: 1,
    BST: 1,
    CET: 1,
    CEST: 2,
    EET: 2,
    EEST: 3,
    EST: -5,
    EDT: -4,
    CDT: -5,
    MST: -7,
    MDT: -6,
    PST: -8,
    PDT: -7,
    BRT: -3,
    SGT: 8,
    HKT: 8,
    JST: 9,
    KST: 9,
    AEST: 10,
    AEDT: 11,
    NZST: 12,
    NZDT: 13,
  }),
);

const MONTHS = new Map([["sept", 9]]);
for (const locale of ["en", "pl", "de", "fr", "es", "it", "nl"])
  for (const month of ["long", "short"] as const) {
    const format = new Intl.DateTimeFormat(locale, { day: "numeric", month, timeZone: "UTC" });
    for (let index = 0; index < 12; index++) {
      const name = format.formatToParts(Date.UTC(2001, index)).find(({ type }) => type === "month");
      if (name) MONTHS.set(plainWord(name.value), index + 1);
    }
  }

/** Spreadsheets count days from 30 December 1899. */
const SERIAL_OF_1970 = 25_569;
const DAYS_FROM_1900_TO_1904 = 1462;
const MAX_CACHED_DAYS = 10_000;
const YEARS = { first: 1990, last: 2199 };
const NOT_A_DATE = "is not a date";

export const AMBIGUOUS_ZONE =
  "names a time zone that is unknown or has several meanings. Say which zone the file is in";

export function offsetOf(zone: string): number | undefined {
  const hours = ZONE_HOURS.get(zone.toUpperCase());
  if (hours !== undefined) return hours * HOUR_MS;
  const [, sign, hour, minute = 0] = OFFSET.exec(zone) ?? [];
  if (!sign || Number(hour) > 14 || Number(minute) > 59) return undefined;
  return (sign === "-" ? -1 : 1) * (Number(hour) * HOUR_MS + Number(minute) * MINUTE_MS);
}

function midnightOf(yearText: string, month: number | undefined, day: number): number {
  const year = Number(yearText) + (yearText.length === 2 ? 2000 : 0);
  if (!month || month > 12 || year < YEARS.first || year > YEARS.last) throw new BadCell(NOT_A_DATE);
  const midnight = Date.UTC(year, month - 1, day);
  if (day < 1 || (day > 28 && midnight >= Date.UTC(year, month, 1))) throw new BadCell(NOT_A_DATE);
  return midnight;
}

function timeOfDay([, hourText, minute, second = "0", fraction = "", half]: RegExpExecArray): number {
  const hour = Number(hourText);
  if (hour > (half ? 12 : 23) || Number(minute) > 59 || Number(second) > 59) throw new BadCell("has no such time");
  const hours = half ? (hour % 12) + (half.toLowerCase() === "p" ? 12 : 0) : hour;
  const milliseconds = fraction ? Number(fraction.slice(0, 3).padEnd(3, "0")) : 0;
  return hours * HOUR_MS + Number(minute) * MINUTE_MS + Number(second) * SECOND_MS + milliseconds;
}

function commonTimeOfDay(text: string): number {
  const digit = (at: number) => text.charCodeAt(at) - 48;
  const seconds = (digit(11) * 10 + digit(12)) * 3600 + (digit(14) * 10 + digit(15)) * 60 + digit(17) * 10 + digit(18);
  return seconds * SECOND_MS + (text[19] === "." ? digit(20) * 100 + digit(21) * 10 + digit(22) : 0);
}

const exactly = (at: number): Span => ({ from: at, to: at });
const wholeDay = (midnight: number, clock: WallClock): Span => ({
  from: clock(midnight),
  to: clock(midnight + DAY_MS) - 1,
});

/** Reads the dates of one file. The first that shows whether day or month comes first decides for all. */
export class DateReader {
  private readonly midnights = new Map<string, number>();
  private lastDay = { text: "", midnight: 0 };

  constructor(
    private readonly countsFrom1904: boolean,
    public order?: DateOrder,
    /** The zone that a person has named, for abbreviations that do not tell. */
    private readonly answered?: WallClock,
  ) {}

  /** `clock` places a time that states no zone. */
  read(cell: Cell, clock: WallClock): Span {
    if (typeof cell === "number") return this.fromNumber(cell, clock);
    if (COMMON.test(cell)) {
      const day = cell.slice(0, 10);
      if (day !== this.lastDay.text) this.lastDay = { text: day, midnight: this.midnight(day) };
      const reading = this.lastDay.midnight + commonTimeOfDay(cell);
      return exactly(cell.endsWith("Z") ? reading : clock(reading));
    }
    if (COMPACT.test(cell)) return this.read(cell.replace(COMPACT, "$1T$2:$3:$4"), clock);
    const time = TIME.exec(cell);
    if (!time && /^\d+([.,]\d+)?$/.test(cell)) return this.fromNumber(Number(cell.replace(",", ".")), clock);
    if (!time) return wholeDay(this.midnight(cell), clock);

    const reading = this.midnight(cell.slice(0, time.index)) + timeOfDay(time);
    const zone = time[6];
    if (!zone) return exactly(clock(reading));
    const offset = offsetOf(zone.replace(ZONE_NAME, ""));
    if (offset !== undefined) return exactly(reading - offset);
    if (!/^[a-z]{2,5}$/i.test(zone)) throw new BadCell(NOT_A_DATE);
    if (!this.answered) throw new BadCell(AMBIGUOUS_ZONE, "timeZone");
    return exactly(this.answered(reading));
  }

  /** A day and a time of day from two cells. A workbook holds a time as a fraction of a day. */
  readApart(day: Cell, time: Cell, clock: WallClock): Span {
    const midnight = Math.floor(this.read(day, (reading) => reading).from / DAY_MS) * DAY_MS;
    if (typeof time === "string") return this.read(`${new Date(midnight).toISOString().slice(0, 10)} ${time}`, clock);
    if (time < 0 || time >= 1) throw new BadCell("has no such time");
    return exactly(clock(midnight + Math.round(time * DAY_MS)));
  }

  /** A spreadsheet's serial number, 20270103, or seconds or milliseconds since 1970: their ranges don't overlap. */
  private fromNumber(value: number, clock: WallClock): Span {
    if (value >= 1e12 && value < 1e13) return exactly(Math.floor(value));
    if (value >= 1e9 && value < 1e10) return exactly(Math.floor(value * SECOND_MS));
    if (value >= 1e7 && value < 1e8) return wholeDay(this.midnight(String(value)), clock);
    if (value < 3e4 || value >= 1e5) throw new BadCell(NOT_A_DATE);
    const days = value - SERIAL_OF_1970 + (this.countsFrom1904 ? DAYS_FROM_1900_TO_1904 : 0);
    const reading = Math.round(days * DAY_MS);
    return Number.isInteger(value) ? wholeDay(reading, clock) : exactly(clock(reading));
  }

  private midnight(text: string): number {
    let midnight = this.midnights.get(text);
    if (midnight === undefined) {
      midnight = this.parseDay(text.replace(WEEKDAY, ""));
      if (this.midnights.size < MAX_CACHED_DAYS) this.midnights.set(text, midnight);
    }
    return midnight;
  }

  private parseDay(text: string): number {
    const [, isoYear, , isoMonth, isoDay] = YEAR_FIRST.exec(text) ?? [];
    if (isoYear) return midnightOf(isoYear, Number(isoMonth), Number(isoDay));

    const [, first, separator, second, year] = YEAR_LAST.exec(text) ?? [];
    if (year) {
      const dayFirst = this.orderOf(Number(first), Number(second), separator === ".") === "day_first";
      return midnightOf(year, Number(dayFirst ? second : first), Number(dayFirst ? first : second));
    }

    const dayFirst = NAMED_DAY_FIRST.exec(text);
    const named = dayFirst ?? NAMED_MONTH_FIRST.exec(text);
    if (!named?.[3]) throw new BadCell(NOT_A_DATE);
    return midnightOf(named[3], MONTHS.get(plainWord(named[dayFirst ? 2 : 1] ?? "")), Number(named[dayFirst ? 1 : 2]));
  }

  private orderOf(first: number, second: number, dotted: boolean): DateOrder {
    if (first > 12 && second > 12) throw new BadCell(NOT_A_DATE);
    const shown = first > 12 ? "day_first" : second > 12 ? "month_first" : undefined;
    // No usual locale puts the month first between dots.
    this.order ??= shown ?? (dotted ? "day_first" : undefined);
    if (shown && shown !== this.order)
      throw new BadCell(`has the ${shown.replace("_", " ")}, unlike the rest of the file`, "dateOrder");
    if (!this.order && first !== second)
      throw new AmbiguousCell(
        "may have the day or the month first, and no other date shows which. Say which comes first",
        "dateOrder",
      );
    return this.order ?? "day_first";
  }
}
