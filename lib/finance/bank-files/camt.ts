import { SaxesParser } from "saxes";
import { errorMessage } from "@/lib/kernel/log";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt } from "@/lib/kernel/text";
import { addEntry, first, readDetail, signed, type Detail, type Fields } from "./camt-entry";
import { MAX_FIELD_CHARS } from "./limits";
import { leadingDay, type Balance, type Output, type Part, type TextReader } from "./part";

const MAX_DEPTH = 40;
/** A larger batch stays one line. */
const MAX_DETAILS = 20_000;
const MAX_BALANCES = 1000;
const MAX_RECORD_CHARS = 1_000_000;

/** The elements that are gathered as a record of their own, by the record that they lie in. */
const RECORDS: Record<string, string[] | undefined> = { "": ["Stmt"], Stmt: ["Bal", "Ntry"], Ntry: ["TxDtls"] };
const OTHER_MESSAGES = new Map([
  ["BkToCstmrAcctRpt", "an interim report (camt.052)"],
  ["BkToCstmrDbtCdtNtfctn", "a notification (camt.054)"],
  ["CstmrCdtTrfInitn", "a payment order (pain.001)"],
]);

export const isXml = (head: string): boolean => /^\s*<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?Document\b)/i.test(head);

interface OpenRecord {
  name: string;
  fields: Fields;
  chars: number;
  line: number;
}

interface Statement {
  part: Part;
  fields: Fields;
  balances: (Balance & { code: string | undefined; currency: string | undefined })[];
}

const balanceOf = ({ balances }: Statement, code: string) => balances.findLast((balance) => balance.code === code);

const currencyOf = (statement: Statement) =>
  first(statement.fields, "Acct/Ccy") ?? (balanceOf(statement, "CLBD") ?? statement.balances[0])?.currency;

/** A page of a longer statement has interim balances where it meets the others. */
function closeStatement(statement: Statement): void {
  const { part, fields, balances } = statement;
  const interim = balances.filter(({ code }) => code === "ITBD");
  const opening = balanceOf(statement, "OPBD") ?? balanceOf(statement, "PRCD") ?? interim.shift();
  const closing = balanceOf(statement, "CLBD") ?? interim.pop();
  if (!opening || !closing)
    throw new Unreadable(
      `${part.where} has no ${opening ? "closing balance (CLBD)" : "opening balance (OPBD or PRCD)"}.`,
    );
  if (opening.currency !== closing.currency)
    throw new Unreadable(
      `${part.where} has an opening balance in ${opening.currency} and a closing one in ${closing.currency}.`,
    );
  const account = first(fields, "Acct/Id/IBAN", "Acct/Id/Othr/Id");
  part.close({ account, currency: currencyOf(statement), opening, closing });
}

export class CamtReader implements TextReader {
  private readonly parser = new SaxesParser<{ xmlns: false }>({ xmlns: false });
  /** For each open element, its path from its record. That of a record is empty. */
  private readonly paths: string[] = [];
  private readonly records: OpenRecord[] = [];
  private text = "";
  private charsSinceTag = 0;
  private hasBegun = false;
  private statement: Statement | undefined;
  private details: Detail[] | undefined = [];

  constructor(private readonly output: Output) {
    const gather = (text: string) => {
      this.text += text;
    };
    this.parser.on("doctype", () => {
      throw new Unreadable("The XML has a DOCTYPE, which no bank statement has.");
    });
    this.parser.on("opentag", ({ name, attributes }) => this.open(name.slice(name.indexOf(":") + 1), attributes.Ccy));
    this.parser.on("text", gather);
    this.parser.on("cdata", gather);
    this.parser.on("closetag", () => this.close());
  }

  write(text: string): void {
    const piece = this.hasBegun ? text : text.trimStart();
    this.hasBegun ||= piece !== "";
    this.charsSinceTag += piece.length;
    this.parse(() => this.parser.write(piece));
    if (this.charsSinceTag > MAX_FIELD_CHARS) throw this.tooLong();
  }

  end(): void {
    this.parse(() => this.parser.close());
  }

  private tooLong = () => new Unreadable(`Line ${this.parser.line} is in an element that is too long for a statement.`);

  private parse(step: () => unknown): void {
    try {
      step();
    } catch (error) {
      if (error instanceof Unreadable) throw error;
      throw new Unreadable(`The XML is damaged or cut short, at ${excerpt(errorMessage(error), 200)}`);
    }
  }

  private open(name: string, currency: string | undefined): void {
    this.text = "";
    this.charsSinceTag = 0;
    if (this.paths.length === MAX_DEPTH) throw new Unreadable(`The XML is nested deeper than ${MAX_DEPTH} levels.`);
    const record = this.records.at(-1);
    const other = !record && OTHER_MESSAGES.get(name);
    if (other) throw new Unreadable(`This is ${other}. Ask the bank for its statement, camt.053.`);
    if (RECORDS[record?.name ?? ""]?.includes(name)) return this.openRecord(name);
    const parent = this.paths.at(-1);
    const path = parent ? `${parent}/${name}` : name;
    this.paths.push(path);
    if (currency) this.keep(`${path}@`, currency);
  }

  private openRecord(name: string): void {
    const { line } = this.parser;
    const fields: Fields = new Map();
    this.paths.push("");
    this.records.push({ name, fields, chars: 0, line });
    if (name === "Stmt")
      this.statement = { part: this.output.open(`The statement on line ${line}`), fields, balances: [] };
  }

  private keep(path: string, text: string): void {
    const record = this.records.at(-1);
    if (!record) return;
    record.chars += path.length + text.length;
    if (record.chars > MAX_RECORD_CHARS) throw this.tooLong();
    const texts = record.fields.get(path);
    if (texts) texts.push(text);
    else record.fields.set(path, [text]);
  }

  private close(): void {
    const path = this.paths.pop();
    if (path && this.text.trim() !== "") this.keep(path, this.text);
    this.text = "";
    const record = path === "" ? this.records.pop() : undefined;
    if (record && this.statement) this.closeRecord(record, this.statement);
  }

  private closeRecord({ name, fields, line }: OpenRecord, statement: Statement): void {
    if (name === "TxDtls") {
      if (this.details?.length === MAX_DETAILS) this.details = undefined;
      this.details?.push(readDetail(fields));
    } else if (name === "Ntry") {
      const [currency, closedOn] = [currencyOf(statement), balanceOf(statement, "CLBD")?.day];
      const where = `The entry on line ${line}`;
      addEntry(fields, this.details ?? [], { part: statement.part, currency, closedOn, where });
      this.details = [];
    } else if (name === "Bal") {
      const where = `The balance on line ${line}`;
      if (statement.balances.length === MAX_BALANCES) throw this.tooLong();
      statement.balances.push({
        code: first(fields, "Tp/CdOrPrtry/Cd"),
        currency: first(fields, "Amt@"),
        amount: signed(first(fields, "Amt"), first(fields, "CdtDbtInd"), where),
        day: leadingDay(first(fields, "Dt/Dt", "Dt/DtTm") ?? "", where),
      });
    } else closeStatement(statement);
  }
}
