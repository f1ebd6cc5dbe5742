import { sql } from "drizzle-orm";
import { check, index, json, pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { instant, oneOf } from "../columns";
import { files } from "./files";
import { users } from "./people";

/** `unreviewed` went through at once, because nobody else had finance rights. */
export const PROPOSAL_STATUSES = ["pending", "approved", "unreviewed", "declined", "withdrawn"] as const;

/** A movement of money on a person's word, which a second person approves. */
export const proposals = pgTable(
  "proposals",
  {
    id: uuid().primaryKey(),
    kind: text().notNull(),
    /** As JSON text. Dropped with the decision, since it may hold a notification's body. */
    input: text(),
    /** What it is about. Only one proposal about it may wait at a time. */
    subject: text(),
    summary: text().notNull(),
    details: json().$type<{ label: string; value: string }[]>().notNull(),
    link: text(),
    exceptionId: uuid(),
    /** The ledger effect: foreseen while it waits, then as posted. */
    effect: json().notNull(),
    reason: text().notNull(),
    evidence: text(),
    fileId: uuid().references(() => files.id),
    status: text({ enum: PROPOSAL_STATUSES }).notNull(),
    proposedBy: uuid()
      .notNull()
      .references(() => users.id),
    proposedAt: instant().notNull(),
    decidedBy: uuid().references(() => users.id),
    decidedAt: instant(),
    decidedBecause: text(),
  },
  (table) => [
    index("proposals_by_status").on(table.status, table.id),
    uniqueIndex("proposals_one_waiting")
      .on(table.subject)
      .where(sql`${table.status} = 'pending'`),
    check("proposals_status", oneOf(table.status, PROPOSAL_STATUSES)),
    check(
      "proposals_second_person",
      sql`${table.status} <> 'approved' or coalesce(${table.decidedBy} <> ${table.proposedBy}, false)`,
    ),
  ],
);

export type Proposal = typeof proposals.$inferSelect;
