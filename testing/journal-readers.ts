// Reads each journal format as its ledger would, and fails on any breach of its rules. It shares no code with the writers.
import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import iconv from "iconv-lite";

/** A line's `cents` are positive for a debit. */
export interface ReadLine {
  journal: string;
  day: string;
  account: string;
  cents: bigint;
  tax?: string;
  text: string;
}

/** Each cell as it was written, with its quotation marks. */
function rawRows(text: string, separator: string): string[][] {
  assert.ok(text.endsWith("\r\n"), "the last line ends in CRLF");
  const cell = new RegExp(`("(?:[^"]|"")*"|[^"${separator}]*)${separator}`, "gy");
  return text
    .slice(0, -2)
    .split("\r\n")
    .map((line) => {
      assert.doesNotMatch(line, /\p{Cc}/u);
      const cells = [...`${line}${separator}`.matchAll(cell)].map((match) => match[1]);
      assert.equal(cells.join(separator), line);
      return cells;
    });
}

const unquoted = (cell: string) => (cell.startsWith('"') ? cell.slice(1, -1).replaceAll('""', '"') : cell);

function table(bytes: Buffer, header: string, maxLines: number): string[][] {
  const [first, ...rows] = rawRows(new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes), ",");
  assert.equal(first.join(), header);
  assert.ok(rows.length + 1 <= maxLines, `${rows.length + 1} lines`);
  for (const row of rows) assert.equal(row.length, first.length);
  return rows.map((row) => row.map(unquoted));
}

function centsOf(text: string): bigint {
  assert.match(text, /^-?\d+(\.\d\d)?$/);
  return BigInt(text.includes(".") ? text.replace(".", "") : `${text}00`);
}

function staysText(...texts: string[]) {
  for (const text of texts) assert.doesNotMatch(text, /^\s*[=+\-@]/);
}

const XERO_HEADER =
  "*Narration,*Date,Description,*AccountCode,*TaxRate,*Amount,TrackingName1,TrackingOption1,TrackingName2,TrackingOption2";

const xero = (bytes: Buffer): ReadLine[] =>
  table(bytes, XERO_HEADER, 300).map(([narration, date, text, account, tax, amount]) => {
    assert.match(date, /^\d\d [A-Z][a-z]{2} \d{4}$/);
    assert.ok(narration && account && tax, "the starred columns are filled");
    staysText(narration, text, account, tax);
    const day = new Date(`${date} UTC`).toISOString().slice(0, 10);
    return { journal: `${narration} ${day}`, day, account, tax, text, cents: centsOf(amount) };
  });

const quickbooks = (bytes: Buffer): ReadLine[] =>
  table(bytes, "Journal No.,Journal Date,Account Name,Debits,Credits,Description", 999).map((row) => {
    const [journal, date, account, debit, credit, text] = row;
    assert.match(journal, /^.{1,21}$/);
    assert.ok(account && (debit === "") !== (credit === ""), "a line has an account and one amount");
    assert.doesNotMatch(debit + credit, /-/);
    staysText(journal, account, text);
    const [, month, day, year] = /^(0\d|1[0-2])\/(\d\d)\/(\d{4})$/.exec(date);
    return { journal, day: `${year}-${month}-${day}`, account, text, cents: debit ? centsOf(debit) : -centsOf(credit) };
  });

const DATEV_HEADER = new RegExp(
  String.raw`^"EXTF";700;21;"Buchungsstapel";13;\d{17};;"\w{0,2}";"[^"]{0,25}";"";(\d{4,7});\d{1,5};(\d{8});([4-8]);` +
    String.raw`(\d{8});(\d{8});"[\w ./-]{0,30}";"[A-Z]{0,4}";1;0;0;"([A-Z]{3})";;"";;;"";;;"";""$`,
);

function datev(bytes: Buffer, name: string): ReadLine[] {
  assert.match(name, /^EXTF_.+\.csv$/);
  const [header, headings, ...rows] = rawRows(iconv.decode(bytes, "windows-1252"), ";");
  assert.match(header.join(";"), DATEV_HEADER);
  const [, adviser, yearStart, accountLength, from, to, currency] = DATEV_HEADER.exec(header.join(";"));
  assert.ok(Number(adviser) >= 1001 && yearStart <= from && Number(to) < Number(yearStart) + 10_000, "one fiscal year");
  assert.deepEqual(
    [header.length, headings.length, headings[8], headings[113]],
    [31, 125, "BU-Schlüssel", "Festschreibung"],
  );
  assert.ok(rows.length <= 99_999);
  return rows.flatMap((row) => {
    const [amount, side, unit, rate, base, baseUnit, konto, gegenkonto, tax, date, number, , , text] = row;
    assert.deepEqual([row.length, row[113], unit, rate, base, baseUnit], [125, "0", `"${currency}"`, "", "", '""']);
    assert.match(amount, /^(?!0,00)\d{1,10},\d\d$/);
    assert.match(`${side} ${tax} ${date} ${number}`, /^"[SH]" "\d{0,4}" \d{4} "[A-Za-z\d$&%*+/-]{1,36}"$/);
    for (const account of [konto, gegenkonto])
      assert.match(account, new RegExp(`^\\d{1,${Number(accountLength) + 1}}$`));
    assert.notEqual(konto, gegenkonto);
    assert.ok(text.startsWith('"') && unquoted(text).length <= 60);
    staysText(unquoted(text));
    const day = `${from.slice(0, 4)}-${date.slice(2)}-${date.slice(0, 2)}`;
    assert.ok(from <= day.replaceAll("-", "") && day.replaceAll("-", "") <= to, "the row lies in the period");
    const cents = centsOf(amount.replace(",", ".")) * (side === '"S"' ? 1n : -1n);
    const common = { journal: unquoted(number), day, text: unquoted(text) };
    return [
      { ...common, account: konto, cents },
      { ...common, account: gegenkonto, cents: -cents, tax: unquoted(tax) },
    ];
  });
}

/** With the usual columns. */
const plain = (bytes: Buffer): ReadLine[] =>
  table(bytes, "\uFEFFJournal,Day,Code,Name,Debit,Credit,Description", Infinity).map((row) => {
    const [journal, day, account, name, debit, credit, text] = row;
    staysText(account, name, text);
    return { journal, day, account, text, cents: debit ? centsOf(debit) : -centsOf(credit) };
  });

const READERS = { xero, quickbooks, datev, plain };

/** Reads a file or a zip of them. Every journal must balance, have one day and lie in one file. */
export function readJournalFile(format: keyof typeof READERS, name: string, bytes: Buffer): ReadLine[] {
  const files = name.endsWith(".zip") ? Object.entries(unzipSync(bytes)) : [[name, bytes] as const];
  const journals = new Map<string, { file: string; day: string; sum: bigint }>();
  const lines = files.flatMap(([file, content]) =>
    READERS[format](Buffer.from(content), file).map((line) => {
      const journal = journals.get(line.journal) ?? { file, day: line.day, sum: 0n };
      assert.deepEqual([journal.file, journal.day], [file, line.day], line.journal);
      assert.notEqual(line.cents, 0n);
      journals.set(line.journal, { ...journal, sum: journal.sum + line.cents });
      return line;
    }),
  );
  for (const [journal, { sum }] of journals) assert.equal(sum, 0n, `${journal} does not balance`);
  return lines;
}

/** Each account's sum, leaving out those that come to nothing. */
export function totalsOf(lines: ReadLine[]): Record<string, bigint> {
  const totals = new Map<string, bigint>();
  for (const { account, cents } of lines) totals.set(account, (totals.get(account) ?? 0n) + cents);
  return Object.fromEntries([...totals].filter(([, cents]) => cents !== 0n));
}
