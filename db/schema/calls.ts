import { sql } from "drizzle-orm";
import { check, index, integer, json, pgTable, primaryKey, smallint, text, unique, uuid } from "drizzle-orm/pg-core";
import { bytes, instant, keyText } from "../columns";
import { setback, type Setback } from "../formats/calls";
import { notifications } from "./inbox";
import { sources } from "./sources";

/** The order in which calls are made. In a flood only the first kind goes on unhindered. */
export const RANKS = {
  /** A verified notification asks for it, or the provider is known to have its subject. */
  expected: 0,
  /** Its subject is real, but the last calls brought nothing new. */
  fruitless: 1,
  /** Anyone may have made its subject up. */
  stranger: 2,
};

/** The queue of calls to providers: the proof of held requests about a `subject`, or a notification's follow-up. */
export const calls = pgTable(
  "calls",
  {
    id: uuid().primaryKey(),
    sourceId: integer()
      .notNull()
      .references(() => sources.id),
    subject: keyText(),
    notificationId: uuid().references(() => notifications.id),
    rank: smallint().notNull(),
    askedAt: instant().notNull(),
    /** Null while nothing waits, and the row only remembers its subject. */
    dueAt: instant(),
    leaseId: uuid(),
    leaseUntil: instant(),
    /** Counted before the call is made, and since the last answer. */
    tries: integer().notNull().default(0),
    /** The latest of those tries. Held requests have no timeline yet, and take these into it. */
    setbacks: json().$type<Setback[]>().notNull().default([]),
    /** A hash of what the last answer said, and how many answers in a row have only repeated it. */
    lastNews: text(),
    fruitless: integer().notNull().default(0),
    /** An answer that serves later requests too, as a certificate does. */
    keptAnswer: bytes(),
    keptAt: instant(),
    forgetAt: instant(),
  },
  (table) => [
    unique("calls_one_per_subject").on(table.sourceId, table.subject),
    unique("calls_one_per_notification").on(table.notificationId),
    check("calls_about_one_thing", sql`(${table.subject} is null) <> (${table.notificationId} is null)`),
    index("calls_due")
      .on(table.sourceId, table.rank, table.dueAt)
      .where(sql`${table.dueAt} is not null`),
  ],
);

export type Call = typeof calls.$inferSelect;

/** Acknowledged, and not yet believed. Each becomes a notification or a rejection once its call is answered. */
export const heldRequests = pgTable(
  "held_requests",
  {
    id: uuid().primaryKey(),
    callId: uuid()
      .notNull()
      .references(() => calls.id),
    digest: text().notNull(),
    receivedAt: instant().notNull(),
    lastReceivedAt: instant().notNull(),
    /** Equal requests share the row. */
    times: integer().notNull(),
    size: integer().notNull(),
    sealedHeaders: bytes().notNull(),
    body: bytes().notNull(),
  },
  (table) => [unique("held_requests_one_per_request").on(table.callId, table.digest)],
);

/** What keeps a source within its provider's rate limit. */
export const callBudgets = pgTable("call_budgets", {
  sourceId: integer()
    .primaryKey()
    .references(() => sources.id),
  /** The provider asked for no calls until then. */
  restUntil: instant(),
  /** Calls that brought nothing, in the minute that ends at `missesUntil`. */
  misses: integer().notNull().default(0),
  missesUntil: instant(),
  /** When the provider was last asked for its recent subjects. */
  listedAt: instant(),
});

export const CALL_OUTCOMES = ["answered", ...setback.shape.outcome.options] as const;

/** The calls in a notification's timeline. */
export const callAttempts = pgTable(
  "call_attempts",
  {
    notificationId: uuid()
      .notNull()
      .references(() => notifications.id),
    id: uuid().notNull(),
    at: instant().notNull(),
    outcome: text().$type<(typeof CALL_OUTCOMES)[number]>().notNull(),
    note: text().notNull(),
    /** The answer. Null if there was none or it was known already, and once it has expired. */
    body: bytes(),
  },
  (table) => [primaryKey({ columns: [table.notificationId, table.id] })],
);
