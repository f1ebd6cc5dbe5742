import { sql } from "drizzle-orm";
import { index, integer, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../columns";
import { ATTEMPT_OUTCOMES } from "./inbox";
import { users } from "./people";

export const BULK_REPLAY_STATUSES = ["running", "done", "canceled"] as const;

/** `pending` has not had its turn; `queued` is in the inbox; the rest are the outcome of its last attempt. */
export const REPLAY_RESULTS = ["pending", "queued", ...ATTEMPT_OUTCOMES] as const;
export type ReplayResult = (typeof REPLAY_RESULTS)[number];

export const bulkReplays = pgTable(
  "bulk_replays",
  {
    id: uuid().primaryKey(),
    userId: uuid()
      .notNull()
      .references(() => users.id),
    ownerId: uuid()
      .notNull()
      .references(() => users.id),
    reason: text().notNull(),
    /** What was chosen, in words. */
    scope: text().notNull(),
    status: text({ enum: BULK_REPLAY_STATUSES }).notNull(),
    total: integer().notNull(),
    counts: json().$type<Partial<Record<ReplayResult, number>>>().notNull(),
    startedAt: instant().notNull(),
    /** After a cancellation, this stays null until what was already in the inbox has its results. */
    finishedAt: instant(),
  },
  (table) => [
    index("bulk_replays_unfinished")
      .on(table.id)
      .where(sql`${table.finishedAt} is null`),
  ],
);

export type BulkReplay = typeof bulkReplays.$inferSelect;

/** The notifications that were chosen, fixed at the start, so that what runs is what was previewed. */
export const bulkReplayItems = pgTable(
  "bulk_replay_items",
  {
    bulkReplayId: uuid().notNull(),
    notificationId: uuid().notNull(),
    result: text({ enum: REPLAY_RESULTS }).notNull(),
    note: text(),
  },
  (table) => [
    primaryKey({ columns: [table.bulkReplayId, table.notificationId] }),
    index("bulk_replay_items_by_result").on(table.bulkReplayId, table.result, table.notificationId),
  ],
);
