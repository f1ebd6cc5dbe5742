import { sql } from "drizzle-orm";
import { boolean, date, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import type { PaymentStatus } from "../formats/words";

/** From the provider's time to the booking; from there to the app's acknowledgement; from raising to closing. */
export type Delay = "booking" | "delivery" | "closing";

/** Counts by day in the company's time zone. Triggers append differences; a duty folds them. */
export const trendTotals = pgTable(
  "trend_totals",
  {
    day: date().notNull(),
    sourceId: integer(),
    measure: text().$type<PaymentStatus | Delay>().notNull(),
    /** The round number that these delays stayed under. Null beyond the last, and for payments. */
    underSeconds: integer(),
    count: integer().notNull(),
    folded: boolean().notNull().default(false),
  },
  (table) => [
    index("trend_totals_by_day").on(table.day),
    index("trend_totals_unfolded")
      .on(table.day)
      .where(sql`not ${table.folded}`),
  ],
);
