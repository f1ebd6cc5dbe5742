// What every reader gives: lines, each in a part of the file, and then that part with its account and balances.
import { MICRO_DIGITS, toMicros, type Micros } from "@/db/micros";
import { addDays } from "@/lib/kernel/calendar/days";
import { minorUnit, spellAmount } from "@/lib/kernel/money/amount";
import { currencyDigits, isCurrency } from "@/lib/kernel/money/currencies";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt } from "@/lib/kernel/text";
import { MAX_LINES, MAX_PARTS, MAX_TEXT_CHARS } from "./limits";

export interface ReadLine {
  part: number;
  bookedOn: string;
  /** Negative for a debit. */
  amount: Micros;
  /** A line feed stands where the bank wrapped the text, which may be in the middle of a word. */
  text: string;
  name: string | null;
  counterAccount: string | null;
  reference: string | null;
  /** The bank marks it as a return or a reversal. */
  reversal: boolean;
}

export interface ReadPart {
  part: number;
  account: string;
  currency: string;
  firstDay: string;
  lastDay: string;
  opening: Micros | null;
  closing: Micros | null;
  lines: number;
}

export interface Batch {
  lines: ReadLine[];
  parts: ReadPart[];
}

export interface Balance {
  amount: Micros;
  day: string;
}

type Particulars = Partial<Record<"text" | "name" | "counterAccount" | "reference", string>> & { reversal?: boolean };

const CONTROLS = /[^\P{Cc}\n]|\p{Surrogate}|[^\S\n]/gu;
const NO_REFERENCE = /^(?:NONREF|NOTPROVIDED|0*)$/i;

const tidy = (text: string, maxChars: number): string =>
  text
    .slice(0, 2 * maxChars)
    .replace(CONTROLS, " ")
    .replace(/ [ \n]+|\n[ \n]* /g, " ")
    .slice(0, maxChars)
    .replace(/\p{Surrogate}$/u, "")
    .trim();

const oneLine = (text = ""): string | null => (text && tidy(text.replaceAll("\n", ""), 200)) || null;

/** A piece that fills its width may end inside a word. A shorter one ended where its writer ended it. */
export const joinWrapped = (pieces: string[], width: number): string =>
  pieces.reduce((text, piece) => text + piece + (piece.length >= width ? "\n" : " "), "").trim();

export function decimalOf(text: string, where: string): Micros {
  const [, sign, whole = "", fraction = ""] = /^([+-]?)0*(\d{0,15})(?:[.,](\d*))?$/.exec(text.slice(0, 60)) ?? [];
  if (sign === undefined || !/\d/.test(text) || /[1-9]/.test(fraction.slice(MICRO_DIGITS)))
    throw new Unreadable(`${where}: "${excerpt(text, 40)}" is not an amount.`);
  return toMicros(`${sign === "-" ? "-" : ""}${whole || "0"}.${fraction.slice(0, MICRO_DIGITS)}`);
}

const daysIn = (year: number, month: number): number => new Date(Date.UTC(year, month, 0)).getUTCDate();
const twoDigits = (value: number): string => String(value).padStart(2, "0");

/** Banks that count 30 days to each month write 30 February, which means that month's last day. */
export function dayFrom(year: number, month: number, day: number, where: string): string {
  const exists = year >= 1990 && year < 2200 && month >= 1 && month <= 12 && day >= 1;
  if (!exists || day > Math.max(30, daysIn(year, month))) throw new Unreadable(`${where} has no valid date.`);
  return `${year}-${twoDigits(month)}-${twoDigits(Math.min(day, daysIn(year, month)))}`;
}

/** The day with which a date or a time begins. It is the bank's own, so the time and its zone are left out. */
export function leadingDay(text: string, where: string): string {
  const [, year, month, day] = /^(\d{4})-?(\d\d)-?(\d\d)/.exec(text) ?? [];
  return dayFrom(Number(year), Number(month), Number(day), where);
}

/** Gathers what a reader finds, until it is taken. */
export class Output {
  private batch: Batch = { lines: [], parts: [] };
  private lines = 0;
  parts = 0;

  open(where: string): Part {
    if (this.parts === MAX_PARTS) throw new Unreadable(`The file has more than ${MAX_PARTS} statements. Split it.`);
    return new Part(this, this.parts++, where);
  }

  addLine(line: ReadLine): void {
    if (++this.lines > MAX_LINES) throw new Unreadable(`The file has more than ${MAX_LINES} lines. Split it by date.`);
    this.batch.lines.push(line);
  }

  addPart(part: ReadPart): void {
    this.batch.parts.push(part);
  }

  take(): Batch {
    const taken = this.batch;
    this.batch = { lines: [], parts: [] };
    return taken;
  }
}

interface Ending {
  account: string | undefined;
  currency: string | undefined;
  opening?: Balance;
  closing?: Balance;
  /** The days that it covers, where the file states them apart from its balances. */
  firstDay?: string;
  lastDay?: string;
}

/** One statement of one account, or one page of it. */
export class Part {
  sum = 0n;
  firstLineDay: string | undefined;
  lastLineDay: string | undefined;
  private count = 0;
  private finestUnit = minorUnit(0);

  constructor(
    private readonly output: Output,
    private readonly number: number,
    /** Names it in a message, as in "The statement on line 12". */
    readonly where: string,
  ) {}

  /** A line of nothing is a bank's notice, and is left out. */
  add(bookedOn: string, amount: Micros, { text = "", name, counterAccount, reference, reversal }: Particulars): void {
    if (amount === 0n) return;
    this.sum += amount;
    this.count++;
    while (amount % this.finestUnit !== 0n) this.finestUnit /= 10n;
    if (!this.firstLineDay || bookedOn < this.firstLineDay) this.firstLineDay = bookedOn;
    if (!this.lastLineDay || bookedOn > this.lastLineDay) this.lastLineDay = bookedOn;
    this.output.addLine({
      part: this.number,
      bookedOn,
      amount,
      text: tidy(text, MAX_TEXT_CHARS),
      name: oneLine(name),
      counterAccount: oneLine(counterAccount),
      reference: NO_REFERENCE.test(reference?.trim() ?? "") ? null : oneLine(reference),
      reversal: reversal ?? false,
    });
  }

  /** An opening balance is dated either the day before its first line, or that day itself. */
  private daysOf({ opening, closing, ...stated }: Ending): { firstDay: string; lastDay: string } {
    const lastDay = stated.lastDay ?? closing?.day ?? this.lastLineDay;
    if (!lastDay) throw new Unreadable(`${this.where} has neither a line nor a dated balance.`);
    const hasLineThatDay = opening && this.firstLineDay !== undefined && this.firstLineDay <= opening.day;
    const opened = opening && (hasLineThatDay ? opening.day : addDays(opening.day, 1));
    const firstDay = stated.firstDay ?? opened ?? this.firstLineDay ?? lastDay;
    return { firstDay: firstDay < lastDay ? firstDay : lastDay, lastDay };
  }

  close(ending: Ending): void {
    const { currency, opening, closing } = ending;
    const account = oneLine(ending.account);
    if (!account || !/[A-Za-z\d]/.test(account))
      throw new Unreadable(`${this.where} names no account. Say which it is for.`, "columns");
    if (!currency) throw new Unreadable(`${this.where} names no currency. Say which it is in.`, "columns");
    if (!isCurrency(currency))
      throw new Unreadable(`${this.where} is in "${excerpt(currency, 20)}", which is not an ISO 4217 currency code.`);
    if (this.finestUnit < minorUnit(currencyDigits(currency)))
      throw new Unreadable(
        `${this.where} has an amount with more than ${currency}'s ${currencyDigits(currency)} decimals.`,
      );
    if (opening && closing && opening.amount + this.sum !== closing.amount) {
      const spell = (amount: Micros) => spellAmount(amount, currency);
      throw new Unreadable(
        `${this.where} does not add up. Its opening balance of ${spell(opening.amount)} and its ${this.count} lines make ${spell(opening.amount + this.sum)}, but its closing balance is ${spell(closing.amount)}. Download it from the bank again.`,
      );
    }
    this.output.addPart({
      part: this.number,
      account,
      currency,
      ...this.daysOf(ending),
      opening: opening?.amount ?? null,
      closing: closing?.amount ?? null,
      lines: this.count,
    });
  }
}

/** Is given a file's text a piece at a time, and puts what it finds into an `Output`. */
export interface TextReader {
  write(text: string): void;
  end(): void;
}
