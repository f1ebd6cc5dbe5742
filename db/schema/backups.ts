import { sql } from "drizzle-orm";
import { bigint, boolean, check, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant, oneOf } from "../columns";

/** `removed` made room for newer ones; `missing` went from its folder by another hand. */
export const BACKUP_STATUSES = ["running", "done", "failed", "removed", "missing"] as const;
/** The files of the first two are watched and removed in turn. The others are the user's own. */
export const BACKUP_OCCASIONS = ["scheduled", "requested", "command", "before_restore"] as const;

/** Written just before each dump, so the newest row in a backup describes that backup. */
export const backups = pgTable(
  "backups",
  {
    id: uuid().primaryKey(),
    takenAt: instant().notNull(),
    /** Lets a restore refuse the wrong secret key before it commits. */
    keyHash: text().notNull(),
    occasion: text({ enum: BACKUP_OCCASIONS }).notNull().default("command"),
    status: text({ enum: BACKUP_STATUSES }).notNull().default("done"),
    file: text(),
    bytes: bigint({ mode: "number" }),
    error: text(),
    leaseUntil: instant(),
    finishedAt: instant(),
  },
  (table) => [check("backups_status", oneOf(table.status, BACKUP_STATUSES))],
);

export type Backup = typeof backups.$inferSelect;

export const backupSchedule = pgTable(
  "backup_schedule",
  {
    id: boolean().primaryKey().default(true),
    /** Null is off. */
    everyHours: integer(),
    keep: integer().notNull().default(7),
    /** When it was last turned on, or its period changed. */
    since: instant(),
    /** A person has asked for one now. */
    isRequested: boolean().notNull().default(false),
  },
  (table) => [
    check("backup_schedule_one_row", sql`${table.id}`),
    check("backup_schedule_keeps_one", sql`${table.keep} > 0`),
  ],
);

/** The tables and sequences that are Quittance's, among whatever else is in their schema. Each start fills it. */
export const ownRelations = pgTable("own_relations", { name: text().primaryKey() });
