import { sql } from "drizzle-orm";
import {
  boolean,
  check,
  date,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  text,
  unique,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { instant, keyText, money, oneOf } from "../columns";
import { BANK_FORMATS, SHARE_KINDS, type BankMapping } from "../formats/bank";
import { LINE_STATES } from "../formats/words";
import { files } from "./files";
import { users } from "./people";

/** Bank accounts hold live money. One that has several currencies is an account for each. */
export const bankAccounts = pgTable(
  "bank_accounts",
  {
    id: uuid().primaryKey(),
    /** As the first file had it. */
    number: text().notNull(),
    /** The number's letters and digits. */
    key: keyText().notNull(),
    currency: text().notNull(),
    name: text(),
    createdAt: instant().notNull(),
  },
  (table) => [unique("bank_accounts_identity").on(table.key, table.currency)],
);
export type BankAccount = typeof bankAccounts.$inferSelect;

export const STATEMENT_STATUSES = ["running", "done", "failed", "discarded"] as const;

/** One uploaded file. */
export const bankStatements = pgTable(
  "bank_statements",
  {
    id: uuid().primaryKey(),
    fileId: uuid()
      .notNull()
      .references(() => files.id),
    mapping: json().$type<BankMapping>().notNull(),
    status: text({ enum: STATEMENT_STATUSES }).notNull(),
    tries: integer().notNull().default(0),
    format: text({ enum: BANK_FORMATS }),
    /** Files of one layout spell a line alike. For a table it names the headers. */
    layout: text(),
    error: text(),
    question: text(),
    warning: text(),
    /** How many lines it lists, and how many of those were new. Null until it is read. */
    lines: integer(),
    added: integer(),
    /** It has lines to book, and nobody has been asked to approve it. */
    asks: boolean().notNull().default(false),
    proposalId: uuid(),
    approvedAt: instant(),
    uploadedBy: uuid()
      .notNull()
      .references(() => users.id),
    createdAt: instant().notNull(),
  },
  (table) => [
    index("bank_statements_unfinished")
      .on(table.id)
      .where(sql`${table.status} = 'running' or ${table.asks}`),
    check("bank_statements_status", oneOf(table.status, STATEMENT_STATUSES)),
  ],
);
export type BankStatement = typeof bankStatements.$inferSelect;

/** The days of one account that a statement covers. Discarding the statement removes them. */
export const bankPeriods = pgTable(
  "bank_periods",
  {
    id: uuid().primaryKey(),
    statementId: uuid()
      .notNull()
      .references(() => bankStatements.id),
    accountId: uuid()
      .notNull()
      .references(() => bankAccounts.id),
    firstDay: date().notNull(),
    lastDay: date().notNull(),
    /** Before its first line and after its last. Null where the file does not tell. */
    opening: money(),
    closing: money(),
  },
  (table) => [
    index("bank_periods_by_account").on(table.accountId, table.lastDay),
    index("bank_periods_by_statement").on(table.statementId),
    check("bank_periods_days_in_order", sql`${table.firstDay} <= ${table.lastDay}`),
  ],
);
export type BankPeriod = typeof bankPeriods.$inferSelect;

/** Its references are not foreign keys, whose check for each row would double the time that a large file takes. */
export const bankLines = pgTable(
  "bank_lines",
  {
    id: uuid().primaryKey(),
    accountId: uuid().notNull(),
    /** The statement on whose approval it is booked, and the period of it that lists the line. */
    statementId: uuid().notNull(),
    periodId: uuid().notNull(),
    /** A hash of the account, the day, the amount and the bank's reference or else the text. Twins count up. */
    fingerprint: uuid().notNull(),
    ordinal: integer().notNull(),
    /** That of the file which brought it. One of another layout would give it another fingerprint. */
    layout: text().notNull(),
    bookedOn: date().notNull(),
    /** Negative for a debit. */
    amount: money().notNull(),
    text: text().notNull(),
    /** Of the other party. */
    name: text(),
    counterAccount: text(),
    reference: text(),
    /** The bank or its text calls it a return or a reversal. */
    returned: boolean().notNull(),
    state: text({ enum: LINE_STATES }).notNull(),
    /** Why it has its state. */
    note: text(),
    ruleId: uuid(),
    decisionId: uuid(),
    /** It must be matched or booked again. */
    due: boolean().notNull(),
    /** Names what the inbox was last told of it, and counts how often. */
    booked: text(),
    revision: integer().notNull(),
  },
  (table) => [
    uniqueIndex("bank_lines_identity")
      .on(table.fingerprint, table.ordinal)
      .where(sql`${table.state} <> 'discarded'`),
    index("bank_lines_by_day").on(table.bookedOn, table.id),
    index("bank_lines_by_amount").on(table.amount, table.bookedOn),
    index("bank_lines_by_statement").on(table.statementId),
    index("bank_lines_by_decision")
      .on(table.decisionId)
      .where(sql`${table.decisionId} is not null`),
    index("bank_lines_due")
      .on(table.id)
      .where(sql`${table.due}`),
    index("bank_lines_unmatched")
      .on(table.bookedOn, table.id)
      .where(sql`${table.state} = 'unmatched'`),
    check("bank_lines_state", oneOf(table.state, LINE_STATES)),
  ],
);
export type BankLine = typeof bankLines.$inferSelect;

/** The other periods that list a line. It outlives its own statement if one of these stands. */
export const bankRepeats = pgTable(
  "bank_repeats",
  {
    lineId: uuid().notNull(),
    periodId: uuid().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.lineId, table.periodId] }),
    index("bank_repeats_by_period").on(table.periodId),
  ],
);

/** What a matched line's money is for. Amounts have the line's sign. */
export const bankShares = pgTable(
  "bank_shares",
  {
    lineId: uuid().notNull(),
    targetId: uuid().notNull(),
    kind: text({ enum: SHARE_KINDS }).notNull(),
    amount: money().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.lineId, table.targetId] }),
    index("bank_shares_by_target").on(table.targetId),
  ],
);
export type BankShare = typeof bankShares.$inferSelect;

/** Sets aside the lines that meet all its conditions. */
export const bankRules = pgTable(
  "bank_rules",
  {
    id: uuid().primaryKey(),
    direction: text({ enum: ["credit", "debit"] }).notNull(),
    text: text(),
    name: text(),
    counterAccount: text(),
    reason: text().notNull(),
    createdBy: uuid()
      .notNull()
      .references(() => users.id),
    createdAt: instant().notNull(),
  },
  (table) => [
    check("bank_rules_have_a_condition", sql`num_nonnulls(${table.text}, ${table.name}, ${table.counterAccount}) > 0`),
  ],
);
export type BankRule = typeof bankRules.$inferSelect;

/**
 * Finds live invoices and wallets by the digits of their references. Triggers keep it, so that paying an invoice
 * maintains no further index.
 */
export const payableNames = pgTable(
  "payable_names",
  {
    targetId: uuid().primaryKey(),
    /** The first 16 digits, or the letters of a reference that has none. */
    anchor: keyText().notNull(),
    /** It is new or has changed, so unmatched lines may now find it. */
    fresh: boolean().notNull(),
  },
  (table) => [
    index("payable_names_by_anchor").on(table.anchor),
    index("payable_names_fresh")
      .on(table.targetId)
      .where(sql`${table.fresh}`),
  ],
);
