// The user's own app's lists of fulfilled orders, and where they differ from the payments.
import { sql } from "drizzle-orm";
import { boolean, check, index, integer, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { instant, keyText, MODES, money } from "../columns";
import { exceptions } from "./exceptions";
import { users } from "./people";
import { sources } from "./sources";

export const shadowComparisons = pgTable(
  "shadow_comparisons",
  {
    id: uuid().primaryKey(),
    mode: text({ enum: MODES }).notNull(),
    /** Null is every source of the mode. */
    sourceId: integer().references(() => sources.id),
    from: instant().notNull(),
    /** Excluded. */
    to: instant().notNull(),
    /** The file itself is not kept, since its other columns may name customers. */
    fileName: text(),
    orders: integer().notNull(),
    /** Who gets the gaps that it finds. */
    ownerId: uuid()
      .notNull()
      .references(() => users.id),
    createdAt: instant().notNull(),
    discardedAt: instant(),
  },
  (table) => [check("shadow_comparisons_range", sql`${table.from} < ${table.to}`)],
);

export type ShadowComparison = typeof shadowComparisons.$inferSelect;

export const shadowOrders = pgTable(
  "shadow_orders",
  {
    reference: keyText().notNull(),
    comparisonId: uuid().notNull(),
    currency: text().notNull(),
    /** Summed over the `times` that the list names it. */
    amount: money().notNull(),
    times: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.reference, table.comparisonId] }),
    index("shadow_orders_by_comparison").on(table.comparisonId),
  ],
);

export type ShadowOrder = typeof shadowOrders.$inferSelect;

export const SHADOW_GAP_KINDS = ["paid_not_fulfilled", "fulfilled_not_paid", "amount_differs"] as const;

export const shadowGaps = pgTable(
  "shadow_gaps",
  {
    /** That of its exception, which has its owner and says whether it is open. */
    id: uuid()
      .primaryKey()
      .references(() => exceptions.id),
    /** The mode and the source of its lists. */
    scope: text().notNull(),
    reference: keyText().notNull(),
    /** The latest list that showed it. */
    comparisonId: uuid()
      .notNull()
      .references(() => shadowComparisons.id),
    kind: text({ enum: SHADOW_GAP_KINDS }).notNull(),
    fulfilled: money(),
    fulfilledCurrency: text(),
    /** Less refunds. */
    paid: money(),
    paidCurrency: text(),
  },
  (table) => [
    unique("shadow_gaps_raised_once").on(table.reference, table.scope),
    index("shadow_gaps_by_comparison").on(table.comparisonId, table.id),
  ],
);

export type ShadowGap = typeof shadowGaps.$inferSelect;

/** Up to when the ledger has been searched for money that bears on a list. */
export const shadowWatch = pgTable(
  "shadow_watch",
  { id: boolean().primaryKey().default(true), checkedAt: instant().notNull() },
  (table) => [check("shadow_watch_one_row", sql`${table.id}`)],
);
