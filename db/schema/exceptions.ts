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
  uuid,
  type ExtraConfigColumn,
} from "drizzle-orm/pg-core";
import { instant, keyText, MODES, money, oneOf } from "../columns";
import { files } from "./files";
import { users } from "./people";
import { sources } from "./sources";

/** In rising order. */
export const SEVERITIES = ["low", "normal", "urgent"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** What a person may say on closing one without touching the books. */
export const PLAIN_RESOLUTIONS = ["dismissed", "accepted", "resolved"] as const;
export const RESOLUTIONS = [...PLAIN_RESOLUTIONS, "corrected", "matched", "adjusted", "written_off", "healed"] as const;
export type Resolution = (typeof RESOLUTIONS)[number];

/** Exceptions of one kind, source and mode that have one fault. The id is a hash of the four. */
export const exceptionGroups = pgTable("exception_groups", {
  id: uuid().primaryKey(),
  kind: text().notNull(),
  sourceId: integer().references(() => sources.id),
  /** Only without a source, which has its own. */
  mode: text({ enum: MODES }),
  fault: text().notNull(),
});

export const exceptions = pgTable(
  "exceptions",
  {
    id: uuid().primaryKey(),
    key: keyText().notNull().unique(),
    groupId: uuid().notNull(),
    kind: text().notNull(),
    cause: text().notNull(),
    status: text({ enum: ["open", "closed"] }).notNull(),
    severity: text({ enum: SEVERITIES }).notNull(),
    ownerId: uuid()
      .notNull()
      .references(() => users.id),
    sourceId: integer(),
    notificationId: uuid(),
    paymentId: uuid(),
    invoiceId: uuid(),
    walletId: uuid(),
    link: text(),
    amount: money(),
    currency: text(),
    /** When it was last opened. */
    raisedAt: instant().notNull(),
    dueAt: instant().notNull(),
    snoozedUntil: instant(),
    reopenings: integer().notNull().default(0),
    closedAt: instant(),
    closedBy: uuid(),
    resolution: text({ enum: RESOLUTIONS }),
    closedBecause: text(),
    /** Its cause went away, before or after it was closed. If the cause comes back, that is a recurrence. */
    causeGone: boolean().notNull().default(false),
    /** Its payment had another exception when it was raised, so the same money may be at risk in both. */
    sharesPayment: boolean().notNull().default(false),
  },
  (table) => {
    const open = sql`${table.status} = 'open'`;
    const byRecord = (name: string, column: ExtraConfigColumn) =>
      index(`exceptions_by_${name}`)
        .on(column, table.id)
        .where(sql`${column} is not null`);
    return [
      index("exceptions_open").on(table.dueAt, table.id).where(open),
      index("exceptions_open_by_group").on(table.groupId, table.dueAt, table.id).where(open),
      index("exceptions_open_by_owner").on(table.ownerId, table.dueAt, table.id).where(open),
      index("exceptions_urgent")
        .on(table.dueAt, table.id)
        .where(sql`${open} and ${table.severity} = 'urgent'`),
      index("exceptions_snoozed")
        .on(table.dueAt, table.id)
        .where(sql`${open} and ${table.snoozedUntil} is not null`),
      index("exceptions_sharing_payment")
        .on(table.paymentId)
        .where(sql`${open} and ${table.sharesPayment}`),
      index("exceptions_closed")
        .on(table.closedAt, table.id)
        .where(sql`${table.status} = 'closed'`),
      index("exceptions_closed_by_group")
        .on(table.groupId, table.closedAt, table.id)
        .where(sql`${table.status} = 'closed'`),
      index("exceptions_by_link")
        .on(table.link)
        .where(sql`${table.link} is not null`),
      index("exceptions_by_group").on(table.groupId, table.id),
      byRecord("notification", table.notificationId),
      byRecord("payment", table.paymentId),
      byRecord("invoice", table.invoiceId),
      byRecord("wallet", table.walletId),
      check("exceptions_severity", oneOf(table.severity, SEVERITIES)),
      check(
        "exceptions_closed_with_a_reason",
        sql`num_nonnulls(${table.closedAt}, ${table.resolution}, ${table.closedBecause})
          = case ${table.status} when 'closed' then 3 when 'open' then 0 else -1 end`,
      ),
    ];
  },
);

export type Exception = typeof exceptions.$inferSelect;

export const EVENT_TYPES = [
  "raised",
  "recurred",
  "reopened",
  "assigned",
  "rescheduled",
  "snoozed",
  "commented",
  "proposed",
  "applied",
  "adjusted",
  "closed",
] as const;

/** An exception's history. One action on many exceptions gives each an event with the same id. */
export const exceptionEvents = pgTable(
  "exception_events",
  {
    exceptionId: uuid().notNull(),
    id: uuid().notNull(),
    at: instant().notNull(),
    type: text({ enum: EVENT_TYPES }).notNull(),
    /** Null when Quittance did it. */
    userId: uuid(),
    /** The cause, the comment or the reason. */
    note: text(),
    ownerId: uuid(),
    severity: text({ enum: SEVERITIES }),
    /** The end of a snooze, or the new due time. */
    until: instant(),
    resolution: text({ enum: RESOLUTIONS }),
    evidence: text(),
    fileId: uuid().references(() => files.id),
    proposalId: uuid(),
  },
  (table) => [
    primaryKey({ columns: [table.exceptionId, table.id] }),
    check(
      "exception_events_closure_has_evidence",
      sql`${table.type} <> 'closed' or ${table.userId} is null
        or (${table.note} is not null and num_nonnulls(${table.evidence}, ${table.fileId}) > 0)`,
    ),
  ],
);

/** Counts and amounts of open exceptions. A trigger appends differences; a duty folds them. */
export const exceptionTotals = pgTable(
  "exception_totals",
  {
    groupId: uuid().notNull(),
    ownerId: uuid().notNull(),
    severity: text({ enum: SEVERITIES }).notNull(),
    dueAt: instant().notNull(),
    snoozedUntil: instant(),
    /** The start of the quarter of an hour in which they were raised. */
    bucket: instant().notNull(),
    currency: text(),
    count: integer().notNull(),
    amount: money().notNull(),
    /** Within the bucket; they may be the times of exceptions that have closed since. */
    firstAt: instant().notNull(),
    lastAt: instant().notNull(),
    folded: boolean().notNull().default(false),
  },
  (table) => [
    index("exception_totals_by_group").on(table.groupId),
    index("exception_totals_unfolded")
      .on(table.groupId)
      .where(sql`not ${table.folded}`),
  ],
);

/** Closures by quarter of an hour, with the time that they took. A trigger appends to it; a duty folds the rows. */
export const closureTotals = pgTable(
  "closure_totals",
  {
    bucket: instant().notNull(),
    kind: text().notNull(),
    ownerId: uuid().notNull(),
    resolution: text({ enum: RESOLUTIONS }).notNull(),
    count: integer().notNull(),
    /** How many of them were past their due time. */
    late: integer().notNull(),
    secondsOpen: bigint({ mode: "number" }).notNull(),
    folded: boolean().notNull().default(false),
  },
  (table) => [
    index("closure_totals_by_time").on(table.bucket),
    index("closure_totals_unfolded")
      .on(table.bucket)
      .where(sql`not ${table.folded}`),
  ],
);
