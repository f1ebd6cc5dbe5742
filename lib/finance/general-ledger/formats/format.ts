// What every format is given, and what it must say of itself.
import Papa from "papaparse";
import type { FileSettings } from "@/db/formats/general-ledger";
import type { JournalAccount, JournalMovement, PlainColumn } from "@/db/formats/journal-words";
import type { Micros } from "@/db/micros";
import { FORMULA_START } from "@/lib/kernel/exports/csv";

/** One of Quittance's accounts, and where that is in the general ledger. */
export interface Side {
  account: JournalAccount;
  code: string | null;
  name: string | null;
  taxCode: string | null;
}

/** A debit and its credit, so that any choice of pairs balances. */
export interface Pair {
  debit: Side;
  credit: Side;
  /** Above zero, in whole home cents. */
  value: Micros;
  description: string;
  movement: JournalMovement;
  source: string | null;
  currency: string;
  /** In `currency`. Null if no money moved, as in a revaluation. */
  amount: Micros | null;
  rate: string | null;
  rateOrigin: string | null;
}

export interface Journal {
  /** At most 21 letters, digits and hyphens. */
  number: string;
  day: string;
  title: string;
  pairs: Pair[];
}

export interface FileFacts {
  month: string;
  lastDay: string;
  currency: string;
  digits: number;
  isDraft: boolean;
  madeAt: Date;
  settings: FileSettings;
  plain: { columns: PlainColumn[]; separator: "comma" | "semicolon" };
}

export interface Format {
  title: string;
  /** In one file. */
  maxPairs: number;
  /** What it knows an account by. Any of these will do. */
  needs: ("code" | "name")[];
  /** What it calls an account while the company has set none. `number` has two digits. */
  standIn?: (account: JournalAccount, number: string, settings: FileSettings) => { code: string } | { name: string };
  fileName(stem: string): string;
  /** Why its ledger would refuse the pair. */
  faultsOf(pair: Pair, facts: FileFacts): string[];
  /** What whoever imports it should know. */
  notices(facts: FileFacts): string[];
  write(journals: Journal[], facts: FileFacts): Buffer;
}

/** A pair as two lines, with the debit positive. */
export const linesOf = (pair: Pair) => [
  { ...pair.debit, signed: pair.value },
  { ...pair.credit, signed: -pair.value },
];

export const oneLine = (text: string): string => text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ");

/** A semicolon is quoted too, since many spreadsheets would start a new cell, and so a formula, after it. */
export const csvOf = (rows: string[][], delimiter = ","): string =>
  `${Papa.unparse(
    rows.map((row) => row.map(oneLine)),
    { delimiter, quotes: (cell: string) => cell.includes(";") },
  )}\r\n`;

/** An apostrophe in front would make it another account, so text that a ledger must match is refused instead. */
export const formulaFaults = (texts: (string | null)[]): string[] =>
  texts.flatMap((text) =>
    text && FORMULA_START.test(text) ? `A spreadsheet would run "${text}" as a formula. Begin it otherwise.` : [],
  );
