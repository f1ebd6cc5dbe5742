import { sql } from "drizzle-orm";
import { integer, json, pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { instant } from "../columns";

export interface Finding {
  /** The record, as a person would name it, and its page in the dashboard. */
  record: string;
  link: string;
  fault: string;
}

export interface CheckResult {
  name: string;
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
    results: json().$type<CheckResult[]>().notNull(),
  },
  (table) => [
    uniqueIndex("verifications_one_running")
      .on(sql`(${table.finishedAt} is null)`)
      .where(sql`${table.finishedAt} is null`),
  ],
);

export type Verification = typeof verifications.$inferSelect;
