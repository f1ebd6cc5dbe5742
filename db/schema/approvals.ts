import { sql } from "drizzle-orm";
import { check, index, integer, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant, money, oneOf, parsedJson } from "../columns";
import { storedPostings } from "../formats/postings";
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
    summary: text().notNull(),
    details: json().$type<{ label: string; value: string }[]>().notNull(),
    link: text(),
    exceptionId: uuid(),
    /** The ledger effect: foreseen while it waits, then as posted. */
    effect: parsedJson(storedPostings).notNull(),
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
    /** The newer proposal that withdrew it. */
    replacedBy: uuid(),
  },
  (table) => [
    index("proposals_by_status").on(table.status, table.id),
    check("proposals_status", oneOf(table.status, PROPOSAL_STATUSES)),
    check(
      "proposals_second_person",
      sql`${table.status} <> 'approved' or coalesce(${table.decidedBy} <> ${table.proposedBy}, false)`,
    ),
  ],
);

export type Proposal = typeof proposals.$inferSelect;

/** What each waiting proposal would change. A trigger deletes its rows when it is decided. */
export const waitingSubjects = pgTable(
  "waiting_subjects",
  { subject: text().primaryKey(), proposalId: uuid().notNull() },
  (table) => [index("waiting_subjects_by_proposal").on(table.proposalId)],
);

/** The pages on which each waiting proposal shows. Deleted likewise. */
export const waitingLinks = pgTable(
  "waiting_links",
  { link: text().notNull(), proposalId: uuid().notNull() },
  (table) => [
    primaryKey({ columns: [table.link, table.proposalId] }),
    index("waiting_links_by_proposal").on(table.proposalId),
  ],
);

/** What each app's key has credited to live wallets. A trigger adds to `count` and `amount`, and a report empties them. */
export const appCredits = pgTable(
  "app_credits",
  {
    apiKeyId: uuid().notNull(),
    currency: text().notNull(),
    count: integer().notNull(),
    amount: money().notNull(),
    /** The sum of all earlier reports. */
    reported: money().notNull(),
    reportedAt: instant(),
  },
  (table) => [primaryKey({ columns: [table.apiKeyId, table.currency] })],
);
