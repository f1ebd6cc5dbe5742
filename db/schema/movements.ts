import { sql } from "drizzle-orm";
import { boolean, index, integer, json, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant, keyText, money } from "../columns";
import type { BalanceMovement } from "../formats/facts";
import { sources } from "./sources";

/** Each payout, account fee or other movement of a balance, as the latest evidence states it and the ledger holds it. */
export const movements = pgTable(
  "movements",
  {
    externalId: keyText().notNull(),
    sourceId: integer()
      .notNull()
      .references(() => sources.id),
    kind: text().$type<BalanceMovement["kind"]>().notNull(),
    currency: text().notNull(),
    /** Positive when money left the provider's balance. */
    amount: money().notNull(),
    at: instant().notNull(),
    /** When that evidence was given. */
    asOf: instant().notNull(),
    /** How often it was corrected. */
    revision: integer().notNull(),
    /** False while no official record lists it: a person recorded it, or its statement was discarded. */
    listed: boolean().notNull(),
    /** The reconciliations that it rests on, if it rests on any that could be discarded. */
    listedBy: json().$type<string[]>(),
    series: keyText(),
  },
  (table) => [
    primaryKey({ columns: [table.externalId, table.sourceId] }),
    index("movements_by_time")
      .on(table.sourceId, table.at)
      .where(sql`${table.kind} <> 'conversion'`),
    index("movements_by_series")
      .on(table.series)
      .where(sql`${table.series} is not null`),
    index("movements_unlisted")
      .on(table.sourceId, table.at)
      .where(sql`not ${table.listed}`),
  ],
);

export type Movement = typeof movements.$inferSelect;
