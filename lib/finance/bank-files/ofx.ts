// Version 1 is SGML, whose leaves need not close, and version 2 is XML. Both are read as tags, each with the text after it.
import type { BankMapping } from "@/db/formats/bank";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { MAX_FIELD_CHARS } from "./limits";
import { decimalOf, leadingDay, type Output, type Part, type TextReader } from "./part";

const MARKUP = /<!\[CDATA\[([^]*?)(\]\]>|$)|<!--[^]*?(-->|$)|<(\/?)([A-Za-z][\w.]{0,63})\s{0,20}\/?>/g;
const ENTITY = /&(?:(lt|gt|amp|quot|apos|nbsp)|#(\d{1,6})|#x([\da-f]{1,5}));/gi;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'", nbsp: " " };
const STATEMENTS = ["STMTRS", "CCSTMTRS"];
/** Their leaves have names that also occur elsewhere, so they are kept under the group's name. */
const GROUPS = [
  "LEDGERBAL",
  "AVAILBAL",
  "BALLIST",
  "BANKACCTTO",
  "CCACCTTO",
  "CURRENCY",
  "ORIGCURRENCY",
  "BANKTRANLISTP",
];
const MAX_LEAVES = 500;

export const isOfx = (head: string): boolean => /^\s*OFXHEADER\s*:|<\?OFX\s|<OFX>/i.test(head);

const unescaped = (text: string): string =>
  text.replace(ENTITY, (_, name?: string, decimal?: string, hex?: string) =>
    name
      ? (ENTITIES[name.toLowerCase()] ?? "")
      : String.fromCodePoint(decimal ? Number(decimal) : parseInt(hex ?? "", 16)),
  );

type Leaves = Map<string, string>;

interface Statement {
  part: Part;
  leaves: Leaves;
  /** Where `CURDEF` is empty: that of its lines. */
  currency?: string;
  transactions: number;
}

function addTransaction(statement: Statement, leaves: Leaves): void {
  const where = `Transaction ${++statement.transactions} of ${statement.part.where.toLowerCase()}`;
  if (leaves.has("CORRECTFITID"))
    throw new Unreadable(`${where} corrects an earlier one. Discard that statement, and download its days again.`);
  const own = leaves.get("CURRENCY/CURSYM")?.toUpperCase();
  statement.currency ??= statement.leaves.get("CURDEF")?.toUpperCase() ?? own;
  if (own && own !== statement.currency)
    throw new Unreadable(`${where} is in ${own}, but its account is in ${statement.currency}.`);
  const name = leaves.get("EXTDNAME") ?? leaves.get("NAME");
  const memo = leaves.get("MEMO") ?? "";
  // Some banks put the payer into NAME, and others the start of the text.
  const text = name && !memo.includes(name) ? `${name}, ${memo}`.replace(/, $/, "") : memo;
  statement.part.add(leadingDay(leaves.get("DTPOSTED") ?? "", where), decimalOf(leaves.get("TRNAMT") ?? "", where), {
    text,
    name: memo && !memo.startsWith(name ?? "") ? name : undefined,
    counterAccount: leaves.get("BANKACCTTO/ACCTID"),
    reference: leaves.get("FITID"),
  });
}

/** OFX states one balance, as of the download. It closes the statement only if that reaches up to the same day. */
function closeStatement({ part, leaves, currency }: Statement, given: BankMapping): void {
  const dayIn = (name: string) => {
    const text = leaves.get(name);
    return text === undefined ? [] : [leadingDay(text, `${name} of ${part.where.toLowerCase()}`)];
  };
  const [asOf] = dayIn("LEDGERBAL/DTASOF");
  const days = [...dayIn("DTSTART"), ...dayIn("DTEND"), ...(part.firstLineDay ? [part.firstLineDay] : [])];
  const sorted = days.concat(part.lastLineDay ?? []).sort();
  const [firstDay = asOf, lastDay = asOf] = [sorted[0], sorted.at(-1)];
  const digits = leaves.get("LEDGERBAL/BALAMT");
  const closes = digits && asOf && lastDay && asOf <= lastDay && asOf >= (part.lastLineDay ?? asOf);
  const closing = closes
    ? { amount: decimalOf(digits, `The balance of ${part.where.toLowerCase()}`), day: asOf }
    : undefined;
  part.close({
    account: leaves.get("ACCTID") ?? given.account,
    currency: leaves.get("CURDEF")?.toUpperCase() ?? currency ?? given.currency,
    opening: closing && { amount: closing.amount - part.sum, day: closing.day },
    closing,
    firstDay,
    lastDay: closing?.day ?? lastDay,
  });
}

export class OfxReader implements TextReader {
  private rest = "";
  private leaf: string | undefined;
  private text = "";
  private group: string | undefined;
  private statement: Statement | undefined;
  private transaction: Leaves | undefined;
  private statements = 0;
  private isClosed = false;

  constructor(
    private readonly output: Output,
    private readonly given: BankMapping,
  ) {}

  write(piece: string): void {
    const input = this.rest + piece;
    let position = 0;
    for (const match of input.matchAll(MARKUP)) {
      const [markup, literal, literalEnd, commentEnd, slash, name] = match;
      if (literalEnd === "" || commentEnd === "") break;
      this.text += unescaped(input.slice(position, match.index)) + (literal ?? "");
      position = match.index + markup.length;
      if (name) this.meet(name.toUpperCase(), slash === "/");
    }
    this.rest = input.slice(position);
    if (this.rest.length + this.text.length > MAX_FIELD_CHARS)
      throw new Unreadable(`The file has a field of over ${MAX_FIELD_CHARS} characters.`);
  }

  end(): void {
    if (this.statement || !this.isClosed) throw new Unreadable("The file ends before its </OFX>, so it is cut short.");
  }

  private endLeaf(): void {
    const [leaves, text] = [this.transaction ?? this.statement?.leaves, this.text.trim().replace(/\s+/g, " ")];
    if (leaves && this.leaf && text && leaves.size < MAX_LEAVES)
      leaves.set(this.group ? `${this.group}/${this.leaf}` : this.leaf, text);
    this.text = "";
  }

  private meet(name: string, isEnd: boolean): void {
    this.endLeaf();
    this.leaf = isEnd ? undefined : name;
    if (name === "OFX") this.isClosed = isEnd;
    if (GROUPS.includes(name) && (this.group ?? name) === name) this.group = isEnd ? undefined : name;
    const { statement, transaction } = this;
    if (statement && (name === "STMTTRN" || name === "BANKTRANLIST" || STATEMENTS.includes(name))) {
      if (transaction) addTransaction(statement, transaction);
      this.transaction = name === "STMTTRN" && !isEnd ? new Map() : undefined;
      this.group = undefined;
    }
    if (!STATEMENTS.includes(name)) return;
    if (statement && !isEnd) throw new Unreadable(`${statement.part.where} is never closed.`);
    if (statement) closeStatement(statement, this.given);
    this.statement = isEnd
      ? undefined
      : { part: this.output.open(`Statement ${++this.statements}`), leaves: new Map(), transactions: 0 };
  }
}
