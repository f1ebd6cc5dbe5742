import { sql } from "drizzle-orm";
import { boolean, check, integer, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant, oneOf } from "../columns";
import { users } from "./people";
import { sources } from "./sources";

/** The one row that says when a worker last showed life, and how long a silence may last. */
export const watch = pgTable(
  "watch",
  {
    id: boolean().primaryKey().default(true),
    workerSeenAt: instant(),
    /** Stands in for `workerSeenAt` where no worker has ever run. */
    watchedSince: instant(),
    /** When the background route was last called. */
    schedulerSeenAt: instant(),
    workerMinutes: integer().notNull().default(2),
    backlogMinutes: integer().notNull().default(5),
  },
  (table) => [check("watch_one_row", sql`${table.id}`)],
);

export const sourceWatches = pgTable("source_watches", {
  sourceId: integer()
    .primaryKey()
    .references(() => sources.id),
  /** When its provider last sent something. Records that Quittance fetched itself do not count. */
  heardAt: instant(),
  checkedAt: instant(),
  /** Null goes by the source's own history; 0 means never. */
  quietHours: integer(),
});

/** In rising order. */
export const ALERT_STAGES = ["assigned", "urgent", "overdue"] as const;
export type AlertStage = (typeof ALERT_STAGES)[number];

/** What an owner has been told about their part of one group of exceptions. It is kept until the all-clear. */
export const alerts = pgTable(
  "alerts",
  {
    groupId: uuid().notNull(),
    ownerId: uuid()
      .notNull()
      .references(() => users.id),
    stage: text({ enum: ALERT_STAGES }).notNull(),
    /** How many exceptions the owner has been told of. Zero once theirs are closed, snoozed or handed on. */
    count: integer().notNull(),
    toldAt: instant().notNull(),
    timesTold: integer().notNull(),
    adminsTold: boolean().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.groupId, table.ownerId] }),
    check("alerts_stage", oneOf(table.stage, ALERT_STAGES)),
  ],
);

export type Alert = typeof alerts.$inferSelect;
