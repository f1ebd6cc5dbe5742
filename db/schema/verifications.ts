import { sql } from "drizzle-orm";
import { integer, json, pgTable, primaryKey, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { instant, keyText } from "../columns";

export interface Finding {
  /** The record, as a person would name it, and its page in the dashboard. */
  record: string;
  link: string;
  fault: string;
}

export const SCOPES = ["everything", "changes"] as const;
export type Scope = (typeof SCOPES)[number];

/** What a check goes through. */
export type RecordKind =
  "payment" | "notification" | "invoice" | "transfer" | "day" | "wallet" | "wallet_entry" | "top_up";

export interface CheckResult {
  name: string;
  /** It covers only the records that have changed. */
  ofChanges?: boolean;
  done: boolean;
  checked: number;
  failed: number;
  /** The first few faults that were found. */
  findings: Finding[];
}

/** One pass over the books. It goes step by step, and any process can take the next one. */
export const verifications = pgTable(
  "verifications",
  {
    id: uuid().primaryKey(),
    startedAt: instant().notNull(),
    finishedAt: instant(),
    steps: integer().notNull(),
    /** Where the first unfinished check has got to. */
    cursor: text(),
    /** If it covers only changes: when the run before it began, and that run's `oldestXid`. */
    changedSince: instant(),
    sinceXid: text(),
    /** Every transaction before this one had ended when it began. */
    oldestXid: text(),
    /** The transaction that last wrote this row. Postgres says the same, unless the row came from a backup. */
    writtenBy: text(),
    /** Where the search for changes has got to, until it is over. */
    searchCursor: text(),
    results: json().$type<CheckResult[]>().notNull(),
  },
  (table) => [
    uniqueIndex("verifications_one_running")
      .on(sql`(${table.finishedAt} is null)`)
      .where(sql`${table.finishedAt} is null`),
  ],
);

/** The records that a running verification has found to be changed. */
export const verificationKeys = pgTable(
  "verification_keys",
  { verificationId: uuid().notNull(), kind: text().$type<RecordKind>().notNull(), key: keyText().notNull() },
  (table) => [primaryKey({ columns: [table.verificationId, table.kind, table.key] })],
);

export type Verification = typeof verifications.$inferSelect;
