import { sql } from "drizzle-orm";
import {
  boolean,
  check,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  smallint,
  text,
  unique,
  uuid,
} from "drizzle-orm/pg-core";
import { instant, keyText, money, oneOf } from "../columns";
import type { Claims } from "../formats/claims";
import type { ReportedGap, Sides } from "../formats/gaps";
import type { Official, OfficialRecord } from "../formats/official";
import type { Disagreement, Progress, Report, Sum, Summary } from "../formats/reconciliation";
import type { StatementMapping } from "../formats/statement-mapping";
import { GAP_KINDS } from "../formats/words";
import { exceptions } from "./exceptions";
import { files } from "./files";
import { users } from "./people";
import { sources } from "./sources";

export { GAP_KINDS, type GapKind } from "../formats/words";

const sourceId = () =>
  integer()
    .notNull()
    .references(() => sources.id);

export const RECONCILIATION_STATUSES = ["running", "waiting", "done", "failed", "discarded"] as const;
export const OCCASIONS = ["requested", "scheduled", "outage"] as const;

export const reconciliations = pgTable(
  "reconciliations",
  {
    id: uuid().primaryKey(),
    sourceId: sourceId(),
    occasion: text({ enum: OCCASIONS }).notNull(),
    from: instant().notNull(),
    /** Excluded. */
    to: instant().notNull(),
    /** Null for a pull from the provider's API. */
    fileId: uuid().references(() => files.id),
    mapping: json().$type<StatementMapping>(),
    requestedBy: uuid().references(() => users.id),
    createdAt: instant().notNull(),
    status: text({ enum: RECONCILIATION_STATUSES }).notNull(),
    leaseId: uuid(),
    leaseUntil: instant(),
    tries: integer().notNull().default(0),
    /** What an earlier reading of its file did must be taken back, to read the file again or to discard it. */
    undoing: text({ enum: ["again", "discard"] }),
    progress: json().$type<Progress>(),
    error: text(),
    /** The part of a mapping that would mend the error. */
    question: text(),
    /** What it found when it stopped to ask. */
    disagreement: json().$type<Disagreement>(),
    /** When finance let it raise that many gaps. */
    confirmedAt: instant(),
    /** When the official records were taken. What happened later was not checked. */
    asOf: instant(),
    finishedAt: instant(),
    summary: json().$type<Summary>(),
    signedAt: instant(),
    signedBy: uuid().references(() => users.id),
    /** The report as it was signed. */
    signedReport: json().$type<Report>(),
  },
  (table) => [
    index("reconciliations_by_source").on(table.sourceId, table.id),
    index("reconciliations_by_range").on(table.sourceId, table.to),
    index("reconciliations_running")
      .on(table.id)
      .where(sql`${table.status} = 'running'`),
    check("reconciliations_status", oneOf(table.status, RECONCILIATION_STATUSES)),
    check(
      "reconciliations_waiting_for_an_answer",
      sql`${table.status} <> 'waiting' or (${table.disagreement} is not null and ${table.confirmedAt} is null)`,
    ),
    check("reconciliations_range", sql`${table.from} < ${table.to}`),
    check("reconciliations_signed_when_done", sql`${table.signedAt} is null or ${table.status} = 'done'`),
  ],
);

export type Reconciliation = typeof reconciliations.$inferSelect;

export const gaps = pgTable(
  "gaps",
  {
    id: uuid().primaryKey(),
    sourceId: integer().notNull(),
    externalId: keyText().notNull(),
    kind: text({ enum: GAP_KINDS }).notNull(),
    /** Tells apart the gaps of one kind that several records have about a payment's refunds or disputes. */
    place: smallint().notNull().default(0),
    origin: text({ enum: ["pull", "file"] }).notNull(),
    exceptionId: uuid()
      .notNull()
      .unique()
      .references(() => exceptions.id),
    /** The reconciliation whose official record it holds. */
    reconciliationId: uuid().notNull(),
    /** Found by the reconciliation of an outage, which makes it support's. */
    missed: boolean().notNull(),
    /** When it happened, which decides its day in the calendar. */
    at: instant().notNull(),
    cause: text().notNull(),
    currency: text().notNull(),
    /** At risk. */
    amount: money().notNull(),
    official: json().$type<Official>().notNull(),
    /** `official` has the provider's record as it was pulled, with whatever it says of the customer. */
    holdsRecord: boolean().notNull(),
    sides: json().$type<Sides>().notNull(),
    /** What it holds of refunds and disputes. If null, the sums in `sides` say that. */
    claims: json().$type<Claims>(),
    /** What applying the official record would book. Null if that would not mend it. */
    fix: json().$type<Sum[]>(),
    paymentId: uuid(),
    /** The payment's revision when the two sides were last compared. */
    seenRevision: integer(),
    changedAt: instant().notNull(),
    /** Follows its exception, by a trigger. */
    open: boolean().notNull(),
    healed: boolean().notNull(),
    appliedAt: instant(),
    /** Null until a record that was applied has reached the inbox. */
    notificationId: uuid(),
  },
  (table) => [
    unique("gaps_raised_once").on(table.externalId, table.sourceId, table.kind, table.place),
    index("gaps_open")
      .on(table.id)
      .where(sql`${table.open}`),
    index("gaps_closed_unhealed")
      .on(table.id)
      .where(sql`not ${table.open} and not ${table.healed}`),
    index("gaps_open_by_time")
      .on(table.sourceId, table.at)
      .where(sql`${table.open}`),
    index("gaps_by_kind").on(table.sourceId, table.kind, table.open, table.id),
    index("gaps_applied")
      .on(table.id)
      .where(sql`${table.open} and ${table.notificationId} is not null`),
    index("gaps_by_notification")
      .on(table.notificationId)
      .where(sql`${table.notificationId} is not null`),
    index("gaps_to_apply")
      .on(table.id)
      .where(sql`${table.appliedAt} is not null and ${table.notificationId} is null`),
    index("gaps_to_forget")
      .on(table.id)
      .where(sql`${table.holdsRecord} and not ${table.open}`),
    check("gaps_kind", oneOf(table.kind, GAP_KINDS)),
  ],
);

export type Gap = typeof gaps.$inferSelect;

/** Which gaps each reconciliation saw. */
export const reconciliationGaps = pgTable(
  "reconciliation_gaps",
  {
    reconciliationId: uuid().notNull(),
    gapId: uuid().notNull(),
    /** The gap and its closure as they stood at sign-off. */
    signed: json().$type<ReportedGap>(),
  },
  (table) => [
    primaryKey({ columns: [table.reconciliationId, table.gapId] }),
    index("reconciliation_gaps_by_gap").on(table.gapId),
  ],
);

/** Official records that are no gap but must be booked: fees, payouts, conversions and history. */
export const bookings = pgTable(
  "reconciliation_bookings",
  {
    id: uuid().primaryKey(),
    reconciliationId: uuid().notNull(),
    record: json().$type<OfficialRecord>().notNull(),
    /** Once the reconciliation is done and, for a file, approved. The row goes when the record enters the inbox. */
    released: boolean().notNull().default(false),
  },
  (table) => [
    index("reconciliation_bookings_by_reconciliation").on(table.reconciliationId),
    index("reconciliation_bookings_released")
      .on(table.id)
      .where(sql`${table.released}`),
  ],
);

/** The reconciliation from whose file a held record went into the inbox. */
export const statementBookings = pgTable("statement_bookings", {
  notificationId: uuid().primaryKey(),
  reconciliationId: uuid().notNull(),
});

/** A reconciliation some of whose held records were dropped, since a later one states the same fees or payouts. */
export const replacedBookings = pgTable("replaced_bookings", {
  reconciliationId: uuid().primaryKey(),
  replacedBy: uuid().notNull(),
});

/** A source without a row has the defaults. */
export const reconciliationSettings = pgTable("reconciliation_settings", {
  sourceId: sourceId().primaryKey(),
  daily: boolean().notNull().default(true),
  readers: json().$type<string[]>().notNull().default([]),
  urgentAbove: money(),
});

export const statementMappings = pgTable(
  "statement_mappings",
  {
    sourceId: sourceId(),
    /** A hash of the file's headers. */
    signature: text().notNull(),
    mapping: json().$type<StatementMapping>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.sourceId, table.signature] })],
);

/** When a payment that a refund waits for is next asked for. */
export const paymentLookups = pgTable("payment_lookups", {
  paymentId: uuid().primaryKey(),
  tries: integer().notNull(),
  dueAt: instant().notNull(),
});
