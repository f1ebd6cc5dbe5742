import { toMicros, type Micros } from "@/db/micros";
import { magnitudeOf } from "@/lib/kernel/money/amount";
import { Cells } from "@/lib/kernel/tables/cells";
import { checkWidth, filledCount, TOTAL_LABEL } from "@/lib/kernel/tables/rows";
import { dayIn, visitRows } from "@/lib/kernel/tables/settled-rows";
import { cellText, plainWord } from "@/lib/kernel/tables/sheet";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import type { Field } from "./columns";
import type { Batch, Output, Part } from "./part";
import type { Table } from "./table";

const CREDIT = /^(?:c|cr|crdt|credit|h|haben|bij|ma|uznanie|in)$/;
const DEBIT = /^(?:d|dr|db|dbit|debit|s|soll|af|wn|winien|obciazenie|out)$/;
const BALANCE_LABEL =
  /^#?\s*(?:(?:opening|closing|starting|ending|initial|final) balance|saldo|(?:anfangs|end)saldo|(?:alter |neuer )?kontostand)/i;
const MAX_ACCOUNTS = 100;
const MAX_LOOSE_ENDS = 10_000;

type Row = Cells<Field>;

/**
 * Each row leads from one balance to the next. In whatever order they come, all must join into one chain, whose two
 * loose ends are the opening and the closing balance.
 */
class Chain {
  private readonly ends = new Map<Micros, { count: number; line: number }>();
  private first: { day: string; before: Micros; after: Micros } | undefined;
  private lastDay = "";
  private isWhole = true;

  add(line: number, day: string, amount: Micros, after: Micros | undefined): void {
    this.isWhole &&= after !== undefined;
    if (!this.isWhole || after === undefined) return;
    this.first ??= { day, before: after - amount, after };
    this.lastDay = day;
    this.count(after - amount, -1, line);
    this.count(after, 1, line);
    if (this.ends.size > MAX_LOOSE_ENDS) throw this.broken();
  }

  /** Undefined if some row states no balance. */
  balances(): { opening: Micros; closing: Micros } | undefined {
    if (!this.isWhole || !this.first) return undefined;
    const endWith = (wanted: number) => [...this.ends].find(([, { count }]) => count === wanted)?.[0];
    const unchanged = this.first.day > this.lastDay ? this.first.after : this.first.before;
    const [opening, closing] = this.ends.size === 0 ? [unchanged, unchanged] : [endWith(-1), endWith(1)];
    if (this.ends.size > 2 || opening === undefined || closing === undefined) throw this.broken();
    return { opening, closing };
  }

  private count(balance: Micros, step: number, line: number): void {
    const count = (this.ends.get(balance)?.count ?? 0) + step;
    if (count === 0) this.ends.delete(balance);
    else this.ends.set(balance, { count, line });
  }

  private broken(): Unreadable {
    const [, line] = [...this.ends.values()].map(({ line }) => line).sort((a, b) => a - b);
    return new Unreadable(
      `The amounts do not lead from one balance to the next, first around line ${line}. A row is missing or changed, or a column is not the right one.`,
      "columns",
    );
  }
}

function amountOf(row: Row, currency: string): Micros {
  const optional = (field: Field) => {
    const text = row.optionalAmount(field, currency);
    return text === undefined ? undefined : toMicros(text);
  };
  if (!row.has("amount")) {
    const [credit, debit] = [optional("credit"), optional("debit")];
    if (credit === undefined && debit === undefined) row.fail("credit", "needs an amount");
    // Files write a debit with either sign.
    return (credit ?? 0n) - magnitudeOf(debit ?? 0n);
  }
  const amount = toMicros(row.amount("amount", currency));
  if (!row.has("direction")) return amount;
  const word = plainWord(row.text("direction"));
  if (!CREDIT.test(word) && !DEBIT.test(word)) row.fail("direction", "says neither credit nor debit", "columns");
  return CREDIT.test(word) ? magnitudeOf(amount) : -magnitudeOf(amount);
}

/** The header again, a total, a balance or a note. Any other row that has an amount is read, or is a fault. */
function isDecoration(row: Row, { headers }: Table): boolean {
  const hasAmount = (["amount", "credit", "debit"] as const).some((field) => /\d/.test(row.text(field)));
  const hasDate = /^[^#]*\d/.test(row.text("date")) && filledCount(row.row) > 1;
  if (hasAmount && hasDate && !TOTAL_LABEL.test(row.text("date"))) return false;
  const texts = row.row.cells.map(cellText);
  if (texts.every((text, index) => plainWord(text) === plainWord(headers[index] ?? ""))) return true;
  if (texts.some((text) => TOTAL_LABEL.test(text) || BALANCE_LABEL.test(text))) return true;
  // Figures alone are the sums of their columns.
  return !hasDate && (!hasAmount || texts.every((text) => !/\p{L}{4}/u.test(text)));
}

interface Account {
  part: Part;
  chain: Chain;
  account: string | undefined;
  currency: string;
}

export async function* readTable(table: Table, output: Output): AsyncGenerator<Batch> {
  const row = new Cells<Field>(table, table.mapping, "UTC");
  const accounts = new Map<string, Account>();

  function accountOf(currency: string): Account {
    const account = row.optionalId("account") || table.mapping.account;
    const known = accounts.get(`${account} ${currency}`);
    if (known) return known;
    if (accounts.size === MAX_ACCOUNTS) row.fail("account", `makes more than ${MAX_ACCOUNTS} accounts`, "columns");
    const made = { part: output.open("The table"), chain: new Chain(), account, currency };
    accounts.set(`${account} ${currency}`, made);
    return made;
  }

  function readRow(): void {
    if (isDecoration(row, table)) return;
    if (table.sheet.name === "") checkWidth(row.row, table);
    const currency = row.currency("currency");
    const [day, amount] = [dayIn(row, "date", table.columns.date), amountOf(row, currency)];
    const balance = row.optionalAmount("balance", currency);
    const { part, chain } = accountOf(currency);
    chain.add(row.row.line, day, amount, balance === undefined ? undefined : toMicros(balance));
    const unguarded = (field: Field) => row.text(field).replace(/^'|'$|^="|"$/g, "");
    part.add(day, amount, {
      text: [row.text("text"), row.text("moreText")].filter(Boolean).join(", ").replaceAll("\n", " "),
      name: row.text("name").replaceAll("\n", " "),
      counterAccount: unguarded("counterAccount"),
      reference: unguarded("reference"),
    });
  }

  const amounts: Field[] = ["amount", "credit", "debit", "balance"];
  yield* visitRows(row, table, { dates: ["date"], amounts }, readRow, () => output.take());
  if (accounts.size === 0) throw new Unreadable("The file has no rows under its header.");
  for (const { part, chain, account, currency } of accounts.values()) {
    const balances = chain.balances();
    const [opening, closing] = [
      balances && part.firstLineDay ? { amount: balances.opening, day: part.firstLineDay } : undefined,
      balances && part.lastLineDay ? { amount: balances.closing, day: part.lastLineDay } : undefined,
    ];
    part.close({ account, currency, opening, closing });
  }
  yield output.take();
}
