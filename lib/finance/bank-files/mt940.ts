import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt } from "@/lib/kernel/text";
import { MAX_FIELD_CHARS } from "./limits";
import { readInformation } from "./mt940-text";
import { dayFrom, decimalOf, type Balance, type Output, type Part, type TextReader } from "./part";

const ANY_TAG = /^:(20|21|25P?|28C?|13D?|34F|6[02][FM]|6[145]|86|90[CD]|NS):/;
/** Wrapped text can begin like a tag, as the end of 16:25:37 does. So among lines, only these start a field. */
const TAG_AMONG_LINES = /^:(6[02][FM]|61|86|NS):/;
const ENVELOPE = /[\x01\x03\x1a\ufeff]|^.*\{4:/g;
const BALANCE = /^([CD])(\d\d)(\d\d)(\d\d)([A-Z]{3})([\d,.]+)\s*(?:-.*)?$/;
const LINE = /^(\d\d)(\d\d)(\d\d)(?:(\d\d)(\d\d)| {4})?(R?[CD])[A-Z]?([\d,.]+)([A-Z][A-Z\d ]{0,3})(.*?)(?:\/\/(.*))?$/;

export const isMt940 = (head: string): boolean => /(?:^|[\r\n:@]):(?:25P?|60[FM]):/.test(head) && head.includes(":20:");

const fullYear = (digits: string): number => Number(digits) + (Number(digits) < 90 ? 2000 : 1900);

interface Field {
  tag: string;
  lines: string[];
  where: string;
  chars: number;
}

function readBalance({ lines: [text = ""], where }: Field): Balance & { currency: string } {
  const [, mark, year = "", month, day, currency = "", digits = ""] = BALANCE.exec(text.trim()) ?? [];
  if (!mark) throw new Unreadable(`${where}: "${excerpt(text, 60)}" is not a balance, such as C270104EUR100,00.`);
  const amount = decimalOf(digits, where);
  const on = dayFrom(fullYear(year), Number(month), Number(day), where);
  return { amount: mark === "D" ? -amount : amount, day: on, currency };
}

function addLine(part: Part, { lines: [first = "", ...more], where }: Field, information: string[]): void {
  const [, yy = "", mm, dd, entryMonth, entryDay, mark = "", digits = "", type, theirs = "", reference] =
    LINE.exec(first.trim()) ?? [];
  if (!mark) throw new Unreadable(`${where}: "${excerpt(first, 60)}" is not a statement line.`);
  const [month, day] = Number(entryMonth) > 0 ? [entryMonth, entryDay] : [mm, dd];
  // The day of booking has no year, and may lie on either side of the value date.
  const year = fullYear(yy) + Math.trunc((Number(mm) - Number(month)) / 7);
  const amount = decimalOf(digits, where);
  const said = readInformation(information);
  const payersReference = theirs.trim().replace(/^NONREF$/i, "");
  const isTold = information.join("").includes(payersReference);
  const text = [said.text || more.join(" "), isTold ? "" : payersReference].filter(Boolean).join(", ");
  const isCredit = mark === "C" || mark === "RD";
  part.add(dayFrom(year, Number(month), Number(day), where), isCredit ? amount : -amount, {
    ...said,
    text,
    reference,
    reversal: mark.startsWith("R") || type === "NRTI",
  });
}

export class Mt940Reader implements TextReader {
  private rest = "";
  private lineNumber = 0;
  private field: Field | undefined;
  private account: string | undefined;
  private statement: { part: Part; opening: Balance & { currency: string } } | undefined;
  private entry: { field: Field; information: string[]; chars: number } | undefined;

  constructor(private readonly output: Output) {}

  write(text: string): void {
    // A return at the very end may be the first half of a line's end.
    const lines = (this.rest + text).split(/\r*\n|\r(?!\r*$)|@@(?=:\d\d)/);
    this.rest = lines.pop() ?? "";
    for (const line of lines) this.readLine(line);
    if (this.rest.length > MAX_FIELD_CHARS) throw this.tooLong();
  }

  end(): void {
    this.readLine(this.rest);
    this.endField();
    if (this.statement) throw this.unclosed(this.statement.part);
  }

  private tooLong = () =>
    new Unreadable(`Line ${this.lineNumber} is in a field of over ${MAX_FIELD_CHARS} characters.`);

  private unclosed = ({ where }: Part) =>
    new Unreadable(`${where} has no closing balance (:62F:). The file may be cut short.`);

  private readLine(raw: string): void {
    this.lineNumber++;
    const isAmongLines = this.field?.tag === "61" || (this.field?.tag === "86" && this.statement !== undefined);
    const line = raw.replace(ENVELOPE, "");
    const [opening, tag] = (isAmongLines ? TAG_AMONG_LINES : ANY_TAG).exec(line.trimStart()) ?? [];
    if (opening && tag) {
      this.endField();
      const lines = [line.trimStart().slice(opening.length)];
      this.field = { tag, lines, where: `Line ${this.lineNumber}`, chars: line.length };
    } else if (this.field && line.trim() !== "") {
      this.field.lines.push(line);
      this.field.chars += line.length;
    }
    if ((this.field?.chars ?? 0) + (this.entry?.chars ?? 0) > MAX_FIELD_CHARS) throw this.tooLong();
  }

  private endEntry(part: Part): void {
    if (this.entry) addLine(part, this.entry.field, this.entry.information);
    this.entry = undefined;
  }

  private opened({ where, tag }: Field) {
    if (this.statement) return this.statement;
    throw new Unreadable(
      `${where} has a field :${tag}: with no opening balance (:60F:) before it. An interim report (MT942) cannot be used.`,
    );
  }

  private endField(): void {
    const { field } = this;
    this.field = undefined;
    if (!field) return;
    if (field.tag.startsWith("25")) this.account = field.lines[0]?.trim().replace(/^\//, "");
    else if (field.tag.startsWith("60")) {
      if (this.statement) throw this.unclosed(this.statement.part);
      const part = this.output.open(`The statement that opens on ${field.where.toLowerCase()}`);
      this.statement = { part, opening: readBalance(field) };
    } else if (field.tag === "61") {
      this.endEntry(this.opened(field).part);
      this.entry = { field, information: [], chars: 0 };
    } else if (field.tag === "86" && this.entry) {
      this.entry.information = this.entry.information.concat(field.lines);
      this.entry.chars += field.chars;
    } else if (field.tag.startsWith("62")) this.close(field);
  }

  private close(field: Field): void {
    const { part, opening } = this.opened(field);
    const closing = readBalance(field);
    if (closing.currency !== opening.currency)
      throw new Unreadable(`${part.where} opens in ${opening.currency} and closes in ${closing.currency}.`);
    this.endEntry(part);
    part.close({ account: this.account, currency: opening.currency, opening, closing });
    this.statement = undefined;
  }
}
