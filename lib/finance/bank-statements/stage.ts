// Streams a file's lines into a temporary table, and joins its statements and pages into periods.
import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { toDecimal } from "@/db/micros";
import { accountKey, compact } from "@/lib/books/bank-accounts/number";
import type { Batch, ReadLine, ReadPart } from "@/lib/finance/bank-files/part";
import { IDLE_LIMIT_MS, type Transaction } from "@/lib/kernel/context";
import { DAY_MS } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { shortHash } from "@/lib/kernel/text";
import { writeBehind } from "@/lib/kernel/write-behind";

const ROWS_PER_WRITE = 2000;
const MAX_PERIODS = 1000;
/** A Friday's statement may hold lines that are dated on the next day of business. */
const MAX_DAYS_AHEAD = 10;

/** Words for a transfer that comes back. Those for a refund of costs or tax are not among them. */
const RETURN_WORDS =
  /\b(?:returned (?:payment|transfer|item|deposit)|return \w\w\d\d|reversal|recall|retoure|storno|r(?:ue|ü|u)ck(?:buchung|(?:ue|ü|u)berweisung|lastschrift)|zwrot (?:przelewu|wp.?aty|p.?atno)|terugboeking)/i;

/** Statements of one account that follow each other without a break. */
export interface StagedPeriod extends Omit<ReadPart, "part"> {
  key: string;
  parts: number[];
}

export interface Staged {
  periods: StagedPeriod[];
  lines: number;
  /** Some text has letters that depend on the encoding, or that the encoding does not have. */
  beyondAscii: boolean;
  undecodable: boolean;
}

/** One whose lines cancel out closes as it opens, so its copy would seem to follow it. */
const isCopy = (a: ReadPart, b: ReadPart): boolean =>
  a.opening === b.opening && a.firstDay === b.firstDay && a.lastDay === b.lastDay && a.lines === b.lines;

function joinParts(parts: ReadPart[]): StagedPeriod[] {
  const periods: StagedPeriod[] = [];
  const latest = new Map<string, { period: StagedPeriod; last: ReadPart }>();
  for (const part of parts.toSorted((a, b) => a.lastDay.localeCompare(b.lastDay))) {
    const key = accountKey(part.account, part.currency);
    const before = latest.get(key + part.currency);
    const follows =
      before && part.opening !== null && part.opening === before.last.closing && part.firstDay >= before.last.lastDay;
    const period = follows && !isCopy(before.last, part) ? before.period : { ...part, key, parts: [], lines: 0 };
    if (period !== before?.period && periods.push(period) > MAX_PERIODS)
      throw new Unreadable(`The file has more than ${MAX_PERIODS} accounts or separate stretches of days. Split it.`);
    period.parts.push(part.part);
    Object.assign(period, { lastDay: part.lastDay, closing: part.closing, lines: period.lines + part.lines });
    latest.set(key + part.currency, { period, last: part });
  }
  return periods;
}

function write(tx: Transaction, lines: ReadLine[]) {
  const now = tx.now();
  const column = (type: string, pick: (line: ReadLine) => string | number | boolean | null) =>
    arrayOf(lines.map(pick), type);
  const identity = ({ reference, text, name }: ReadLine) =>
    reference ? `#${reference}` : compact(`${name ?? ""}${text}`);
  return tx.db.execute(sql`
    insert into staged_lines select * from unnest(
      ${column("uuid", () => newId(now))}, ${column("integer", (line) => line.part)}, ${column("date", (line) => line.bookedOn)},
      ${column("numeric", (line) => toDecimal(line.amount))}, ${column("text", (line) => line.text)}, ${column("text", (line) => line.name)},
      ${column("text", (line) => line.counterAccount)}, ${column("text", (line) => line.reference)},
      ${column("boolean", (line) => line.reversal || RETURN_WORDS.test(line.text.replaceAll("\n", "")))},
      ${column("text", (line) => shortHash(`${line.bookedOn} ${line.amount} ${identity(line)}`))})`);
}

/** Leaves the lines in `staged_lines` until the transaction ends. Their ids are in the file's order. */
export async function stage(tx: Transaction, batches: AsyncIterable<Batch>): Promise<Staged> {
  await tx.db.execute(sql`
    create temporary table staged_lines (
      id uuid, part integer, booked_on date, amount numeric(30, 6), text text, name text, counter_account text,
      reference text, returned boolean, identity text collate "C"
    ) on commit drop`);
  const latestDay = new Date(tx.now().getTime() + MAX_DAYS_AHEAD * DAY_MS).toISOString().slice(0, 10);
  const inFuture = (day: string) =>
    new Unreadable(
      `The file has the date ${day}, which lies in the future. Its days and months may be swapped.`,
      "dateOrder",
    );
  const parts: ReadPart[] = [];
  const staged = { lines: 0, beyondAscii: false, undecodable: false };
  async function* writes(): AsyncGenerator<ReadLine[]> {
    const waiting: ReadLine[] = [];
    let lastWrite = performance.now();
    for await (const batch of batches) {
      for (const part of batch.parts) parts.push(part);
      for (const line of batch.lines) {
        if (line.bookedOn > latestDay) throw inFuture(line.bookedOn);
        const said = line.text + (line.name ?? "");
        staged.beyondAscii ||= /\P{ASCII}/u.test(said);
        staged.undecodable ||= said.includes("\ufffd");
        staged.lines++;
        waiting.push(line);
      }
      // A transaction that says nothing for long is ended, and a file may have many pages without a line.
      if (waiting.length < ROWS_PER_WRITE && performance.now() - lastWrite < IDLE_LIMIT_MS / 5) continue;
      yield waiting.splice(0);
      lastWrite = performance.now();
    }
    yield waiting;
  }
  await writeBehind(writes(), (lines) => write(tx, lines));
  const periods = joinParts(parts);
  if (periods.length > 1) await tx.db.execute(sql`create index on staged_lines (part)`);
  await tx.db.execute(sql`analyze staged_lines (id, part, booked_on, amount, identity)`);
  return { ...staged, periods };
}
