import { sql } from "drizzle-orm";
import { boolean, check, index, integer, pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { instant } from "../columns";
import { reconciliations } from "./reconciliation";
import { sources } from "./sources";

/** When any process that serves intake last reached the database. */
export const intakeHeartbeat = pgTable(
  "intake_heartbeat",
  { id: boolean().primaryKey().default(true), at: instant().notNull() },
  (table) => [check("intake_heartbeat_one_row", sql`${table.id}`)],
);

export const OUTAGE_CAUSES = ["down", "rejecting"] as const;

/** A time in which a source's notifications could not get in. */
export const outages = pgTable(
  "outages",
  {
    id: uuid().primaryKey(),
    sourceId: integer()
      .notNull()
      .references(() => sources.id),
    cause: text({ enum: OUTAGE_CAUSES }).notNull(),
    from: instant().notNull(),
    /** Null while it lasts. */
    to: instant(),
    /** The latest reconciliation that covers the outage. */
    reconciliationId: uuid().references(() => reconciliations.id),
    /** It was reconciled, or a file was asked for, or it was too short to need one. */
    followedUp: boolean().notNull().default(false),
  },
  (table) => [
    index("outages_by_source").on(table.sourceId, table.to),
    uniqueIndex("outages_one_lasting")
      .on(table.sourceId)
      .where(sql`${table.to} is null`),
  ],
);

export type Outage = typeof outages.$inferSelect;
