import { sql } from "drizzle-orm";
import { boolean, check, doublePrecision, integer, pgTable } from "drizzle-orm/pg-core";
import { instant } from "../columns";

/** The one row by which all processes agree on the time. */
export const clock = pgTable(
  "clock",
  {
    id: boolean().primaryKey().default(true),
    /** Added to the database's clock, to cancel a jump. Zero while that clock is believed. */
    correctionMs: doublePrecision().notNull().default(0),
    /** The latest time that a running process has vouched for. */
    seenAt: instant(),
    /** Rises when the correction changes, which tells every process to take the time from here again. */
    revision: integer().notNull().default(0),
  },
  (table) => [check("clock_one_row", sql`${table.id}`)],
);
