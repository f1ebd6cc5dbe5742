import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  check,
  index,
  integer,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { bytes, instant, keyText, MODES, oneOf } from "../columns";
import { users } from "./people";

/** The kinds other than `webhook` are the channels that carry alerts and reports. */
export const ENDPOINT_KINDS = ["webhook", "email", "slack"] as const;
export const ACK_RULES = ["exact", "any_2xx"] as const;
export const ENDPOINT_FORMATS = ["quittance", "provider"] as const;
/** Of a message with the format `provider`: the provider sent it, listed it when asked, or would have sent it. */
export const MESSAGE_ORIGINS = ["received", "fetched", "composed"] as const;
export type MessageOrigin = (typeof MESSAGE_ORIGINS)[number];
export const BACKLOG_STATES = ["queued", "retrying", "undelivered"] as const;

const sequence = () => bigint({ mode: "number" });

export const endpoints = pgTable(
  "endpoints",
  {
    id: uuid().primaryKey(),
    kind: text({ enum: ENDPOINT_KINDS }).notNull(),
    name: text().notNull(),
    /** For a channel this is only the host; the rest of its address is sealed. */
    url: text().notNull(),
    mode: text({ enum: MODES }).notNull(),
    /** Empty means all, as for `types`. */
    sourceIds: integer().array().notNull().default([]),
    types: text().array().notNull().default([]),
    originals: boolean().notNull().default(false),
    ack: text({ enum: ACK_RULES }).notNull().default("exact"),
    strictOrder: boolean().notNull().default(false),
    paused: boolean().notNull().default(false),
    ownerId: uuid()
      .notNull()
      .references(() => users.id),
    sealedSecret: bytes().notNull(),
    sealedPreviousSecret: bytes(),
    previousSecretUntil: instant(),
    createdAt: instant().notNull(),
    removedAt: instant(),
    /** One sender at a time works an endpoint, which is what keeps its order and bounds its load. */
    leaseId: uuid(),
    leaseUntil: instant(),
    /** Failed attempts since the last acknowledgement. */
    failures: integer().notNull().default(0),
    failingSince: instant(),
    lastFailure: text(),
    /** Nothing is sent before this. */
    restUntil: instant(),
    format: text({ enum: ENDPOINT_FORMATS }).notNull().default("quittance"),
    /** It signs with its source's secret, whatever that is at the time, and its own is empty. */
    borrowsSecret: boolean().notNull().default(false),
    /** A JSON object, with names in lower case. */
    sealedHeaders: bytes(),
    /** Requests a second. */
    rateLimit: integer(),
    /** Set for a listener, which fetches its messages and is never called. It is removed after this time. */
    listensUntil: instant(),
    maxInFlight: integer().notNull().default(32),
  },
  (table) => [
    check("endpoints_kind", oneOf(table.kind, ENDPOINT_KINDS)),
    check("endpoints_mode", oneOf(table.mode, MODES)),
    check("endpoints_ack", oneOf(table.ack, ACK_RULES)),
    check("endpoints_format", oneOf(table.format, ENDPOINT_FORMATS)),
    check(
      "endpoints_provider_of_one_source",
      sql`${table.format} <> 'provider' or cardinality(${table.sourceIds}) = 1`,
    ),
    check("endpoints_listen_in_test", sql`${table.listensUntil} is null or ${table.mode} = 'test'`),
    uniqueIndex("endpoints_one_channel_of_a_kind")
      .on(table.kind)
      .where(sql`${table.kind} <> 'webhook' and ${table.removedAt} is null`),
  ],
);

export type Endpoint = typeof endpoints.$inferSelect;

/** Delivery never rewrites a message: one with no row in `backlog` is delivered. */
export const messages = pgTable(
  "messages",
  {
    endpointId: uuid().notNull(),
    seq: sequence().generatedAlwaysAsIdentity(),
    id: keyText().notNull().unique(),
    type: text().notNull(),
    /** Messages about one subject leave in order of `seq`. */
    subjectId: uuid().notNull(),
    /** Null once it has outlived retention. */
    body: text(),
    createdAt: instant().notNull(),
    /** This and the next two are set only with the format `provider`. */
    origin: text({ enum: MESSAGE_ORIGINS }),
    /** The notification that it copies, or the official record that showed it to be missing. */
    notificationId: uuid(),
    /** A hash of its endpoint and of the provider's id for it, or of what it says if it only stands in. */
    newsKey: keyText(),
  },
  (table) => [
    primaryKey({ columns: [table.endpointId, table.seq] }),
    index("messages_by_subject").on(table.subjectId),
    uniqueIndex("messages_news_once")
      .on(table.newsKey)
      .where(sql`${table.newsKey} is not null`),
    index("messages_with_body")
      .on(table.createdAt)
      .where(sql`${table.body} is not null`),
  ],
);

/**
 * Messages that are not delivered. A waiting one is `ready`, or has a `dueAt`, or has neither and stands behind an
 * earlier message about its subject.
 */
export const backlog = pgTable(
  "backlog",
  {
    seq: sequence().primaryKey(),
    endpointId: uuid().notNull(),
    subjectId: uuid().notNull(),
    state: text({ enum: BACKLOG_STATES }).notNull().default("queued"),
    attempts: integer().notNull().default(0),
    ready: boolean().notNull().default(true),
    dueAt: instant(),
    failedAt: instant(),
    /** A recovery has brought it forward, which happens only once. */
    hurried: boolean().notNull().default(false),
    /** A person asked for it, so it passes other subjects' messages. */
    urgent: boolean().notNull().default(false),
    /** A replay of a delivered message: it is tried once, and stays delivered. */
    acknowledged: boolean().notNull().default(false),
    /** Who answers for a replay's outcome. */
    ownerId: uuid(),
    /** From a backfill, so other subjects' messages pass it. */
    background: boolean().notNull().default(false),
  },
  (table) => [
    check("backlog_state", oneOf(table.state, BACKLOG_STATES)),
    check("backlog_ready_or_due", sql`not (${table.ready} and ${table.dueAt} is not null)`),
    check(
      "backlog_undelivered_rests",
      sql`${table.state} <> 'undelivered' or (not ${table.ready} and ${table.dueAt} is null)`,
    ),
    index("backlog_by_state").on(table.endpointId, table.state, table.seq),
    index("backlog_by_subject").on(table.endpointId, table.subjectId, table.seq),
    index("backlog_ready")
      .on(table.endpointId, table.seq)
      .where(sql`${table.ready}`),
    index("backlog_urgent")
      .on(table.endpointId, table.seq)
      .where(sql`${table.urgent}`),
    index("backlog_background")
      .on(table.endpointId)
      .where(sql`${table.background}`),
    index("backlog_due")
      .on(table.endpointId, table.dueAt)
      .where(sql`${table.dueAt} is not null`),
    index("backlog_to_hurry")
      .on(table.endpointId)
      .where(sql`${table.dueAt} is not null and not ${table.hurried}`),
  ],
);

export const messageAttempts = pgTable(
  "message_attempts",
  {
    endpointId: uuid().notNull(),
    seq: sequence().notNull(),
    number: integer().notNull(),
    at: instant().notNull(),
    durationMs: integer().notNull(),
    /** Null if no reply came. */
    status: integer(),
    contentType: text(),
    reply: text(),
    /** Null for an acknowledgement. */
    failure: text(),
  },
  (table) => [primaryKey({ columns: [table.endpointId, table.seq, table.number] })],
);

export const messageReplays = pgTable(
  "message_replays",
  {
    seq: sequence().notNull(),
    at: instant().notNull(),
    userId: uuid()
      .notNull()
      .references(() => users.id),
    reason: text().notNull(),
  },
  (table) => [index("message_replays_by_message").on(table.seq)],
);

/** A roll-up of attempts. */
export const endpointHours = pgTable(
  "endpoint_hours",
  {
    endpointId: uuid()
      .notNull()
      .references(() => endpoints.id),
    hour: instant().notNull(),
    acknowledged: integer().notNull(),
    failed: integer().notNull(),
    durationMs: bigint({ mode: "number" }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.endpointId, table.hour] })],
);

const endpointId = () =>
  uuid()
    .notNull()
    .references(() => endpoints.id);

export const backfills = pgTable("backfills", {
  id: uuid().primaryKey(),
  endpointId: endpointId(),
  since: instant().notNull(),
  userId: uuid()
    .notNull()
    .references(() => users.id),
  reason: text().notNull(),
  requestedAt: instant().notNull(),
  /** The table that it is reading, and the last id that it has read there. */
  stage: text({ enum: ["notifications", "invoices", "moments"] }).notNull(),
  readThrough: uuid().notNull(),
  written: integer().notNull().default(0),
  /** Notifications that could not be sent, because their bodies are no longer kept. */
  expired: integer().notNull().default(0),
  endedAt: instant(),
  stopped: boolean().notNull().default(false),
  /** The last `seq` of `moments` that it has read. */
  momentsThrough: sequence().notNull().default(0),
});

export type Backfill = typeof backfills.$inferSelect;

/** What a message said, or would have said had an endpoint wanted it, where no record can say that again later. */
export const moments = pgTable(
  "moments",
  {
    seq: sequence().primaryKey().generatedAlwaysAsIdentity(),
    at: instant().notNull(),
    type: text().notNull(),
    mode: text({ enum: MODES }).notNull(),
    sourceId: integer(),
    subjectId: uuid().notNull(),
    revision: integer().notNull(),
    /** The message's `data`, as the text of its JSON. */
    data: text().notNull(),
  },
  (table) => [index("moments_by_subject").on(table.subjectId, table.seq), index("moments_by_time").on(table.at)],
);

/** A payment that an official record changed, until the endpoint's handler has been told of that. */
export const missedNotifications = pgTable(
  "missed_notifications",
  {
    paymentId: uuid().notNull(),
    endpointId: endpointId(),
    /** What happened earlier is not this endpoint's business. */
    since: instant().notNull(),
    background: boolean().notNull().default(false),
    /** Null once it is known that the handler cannot be told. */
    dueAt: instant(),
    tries: integer().notNull().default(0),
    /** Why it has not been told. */
    cause: text(),
  },
  (table) => [
    primaryKey({ columns: [table.paymentId, table.endpointId] }),
    index("missed_notifications_due")
      .on(table.dueAt)
      .where(sql`${table.dueAt} is not null`),
  ],
);
