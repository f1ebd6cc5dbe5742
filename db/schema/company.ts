import { sql } from "drizzle-orm";
import { boolean, check, pgTable, text } from "drizzle-orm/pg-core";
import { bytes, instant } from "../columns";

/** The one row of settings that the whole installation shares. */
export const company = pgTable(
  "company",
  {
    id: boolean().primaryKey().default(true),
    name: text().notNull().default(""),
    timeZone: text().notNull().default("UTC"),
    /** What journals for the general ledger are valued in. The ledger itself stays in its own currencies. */
    homeCurrency: text(),
    /** Something sealed with the secret key, to tell at start whether the key is the right one. */
    keyCheck: bytes(),
    /** The end of the last closed month. No transfer may take effect before it. */
    closedUntil: instant(),
    topUpsStopped: boolean().notNull().default(false),
    outboxPaused: boolean().notNull().default(false),
  },
  (table) => [check("company_one_row", sql`${table.id}`)],
);
