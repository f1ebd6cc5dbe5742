import { sql } from "drizzle-orm";
import { boolean, check, index, integer, json, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { bytes, instant, keyText, oneOf } from "../columns";
import type { Reading } from "../formats/facts";
import { users } from "./people";
import { sources } from "./sources";

export const NOTIFICATION_STATES = [
  "queued",
  "retrying",
  "waiting",
  "applied",
  "unchanged",
  "ignored",
  "exception",
] as const;
export type NotificationState = (typeof NOTIFICATION_STATES)[number];

/**
 * How it reached the inbox: sent by the provider, found in its list of events, pulled from its API, read from a file,
 * or looked up singly.
 */
export const ORIGINS = ["webhook", "listed", "pull", "file", "lookup"] as const;
export type Origin = (typeof ORIGINS)[number];

/** A notification that the provider made. The others are official records, which come already read. */
export const isProvidersOwn = (origin: Origin): boolean => origin === "webhook" || origin === "listed";

/** The inbox, which is also the queue. The bytes are in `receipts`, so that the row that changes stays narrow. */
export const notifications = pgTable(
  "notifications",
  {
    /** Made from `receivedAt`, so a range of time is a range of ids. */
    id: uuid().primaryKey(),
    sourceId: integer()
      .notNull()
      .references(() => sources.id),
    externalId: keyText().notNull(),
    type: keyText().notNull(),
    origin: text({ enum: ORIGINS }).notNull(),
    /** A hash of the business content, which tells a repeat from another message under the same id. */
    fingerprint: text().notNull(),
    bodyBytes: integer().notNull(),
    receivedAt: instant().notNull(),
    sentAt: instant(),
    state: keyText().$type<NotificationState>().notNull(),
    dueAt: instant(),
    /** Bulk work, which is claimed only when live traffic leaves room. */
    background: boolean().notNull().default(false),
    leaseId: uuid(),
    leaseUntil: instant(),
    /** Tries since it was last queued; `attempts` counts them for life. */
    tries: integer().notNull().default(0),
    attempts: integer().notNull().default(0),
    processedAt: instant(),
    appliedAt: instant(),
    awaitsPayment: boolean().notNull().default(false),
    /** What the body says. Kept when the body expires. */
    facts: json().$type<Reading>(),
    paymentId: uuid(),
    correctionId: uuid(),
    /** The call to the provider whose answer is read beside the body. */
    answerId: uuid(),
    /** Set by a replay; until then the source's owner answers for it. */
    ownerId: uuid(),
  },
  (table) => [
    unique("notifications_delivery_identity").on(table.externalId, table.sourceId),
    index("notifications_due")
      .on(table.background, table.dueAt)
      .where(sql`${table.dueAt} is not null`),
    index("notifications_by_state").on(table.sourceId, table.state, table.id),
    index("notifications_by_type").on(table.sourceId, table.type, table.state, table.id),
    index("notifications_by_payment")
      .on(table.paymentId)
      .where(sql`${table.paymentId} is not null`),
    check("notifications_state", oneOf(table.state, NOTIFICATION_STATES)),
    check(
      "notifications_due_until_finished",
      sql`(${oneOf(table.state, ["queued", "retrying", "waiting"])}) = (${table.dueAt} is not null)`,
    ),
  ],
);

const notificationId = () =>
  uuid()
    .notNull()
    .references(() => notifications.id);

export const RECEIPT_KINDS = ["first", "repeat", "conflict"] as const;

export const receipts = pgTable(
  "receipts",
  {
    notificationId: notificationId(),
    /** The first receipt shares its notification's id. */
    id: uuid().notNull(),
    sourceId: integer().notNull(),
    kind: text({ enum: RECEIPT_KINDS }).notNull(),
    receivedAt: instant().notNull(),
    sentAt: instant(),
    /** A JSON object, without credentials. */
    headers: text(),
    /** Null for a plain repeat, and once the body has expired. */
    body: bytes(),
  },
  (table) => [
    primaryKey({ columns: [table.notificationId, table.id] }),
    index("receipts_repeated")
      .on(table.sourceId, table.id)
      .where(sql`${table.kind} <> 'first'`),
  ],
);

export const ATTEMPT_OUTCOMES = ["applied", "unchanged", "ignored", "waiting", "invalid", "failed", "crashed"] as const;
export type AttemptOutcome = (typeof ATTEMPT_OUTCOMES)[number];

export const attempts = pgTable(
  "attempts",
  {
    notificationId: notificationId(),
    number: integer().notNull(),
    at: instant().notNull(),
    outcome: text({ enum: ATTEMPT_OUTCOMES }).notNull(),
    /** The error, or why nothing was booked. */
    note: text(),
    mappingVersion: integer(),
  },
  (table) => [primaryKey({ columns: [table.notificationId, table.number] })],
);

export const replays = pgTable(
  "replays",
  {
    notificationId: notificationId(),
    /** How many attempts came before, so the next one is this replay's result. */
    afterAttempt: integer().notNull(),
    id: uuid().notNull(),
    at: instant().notNull(),
    userId: uuid().notNull(),
    ownerId: uuid().notNull(),
    reason: text().notNull(),
    bulkReplayId: uuid(),
  },
  (table) => [
    primaryKey({ columns: [table.notificationId, table.id] }),
    index("replays_by_bulk_replay")
      .on(table.bulkReplayId, table.notificationId)
      .where(sql`${table.bulkReplayId} is not null`),
  ],
);

/** A person's mended copy of a body. Processing reads it in place of the stored bytes, which never change. */
export const corrections = pgTable(
  "corrections",
  {
    id: uuid().primaryKey(),
    notificationId: notificationId(),
    at: instant().notNull(),
    userId: uuid()
      .notNull()
      .references(() => users.id),
    reason: text().notNull(),
    body: bytes(),
    proposalId: uuid(),
  },
  (table) => [
    index("corrections_by_notification").on(table.notificationId),
    index("corrections_by_proposal").on(table.proposalId, table.id),
  ],
);

/** Counts of notifications by arrival time and state. A trigger appends differences; a duty folds them. */
export const inboxTotals = pgTable(
  "inbox_totals",
  {
    sourceId: integer().notNull(),
    /** The start of a minute; of an hour once it is two days old. */
    bucket: instant().notNull(),
    type: keyText().notNull(),
    state: keyText().$type<NotificationState>().notNull(),
    count: integer().notNull(),
    folded: boolean().notNull().default(false),
  },
  (table) => [
    index("inbox_totals_by_time").on(table.bucket),
    index("inbox_totals_unfolded")
      .on(table.bucket)
      .where(sql`not ${table.folded}`),
  ],
);

/** How far a provider's own list of events has been searched for those that never came. */
export const eventLists = pgTable("event_lists", {
  sourceId: integer()
    .primaryKey()
    .references(() => sources.id),
  readThrough: instant().notNull(),
  dueAt: instant().notNull(),
  /** Failed readings in a row. */
  failures: integer().notNull().default(0),
});
