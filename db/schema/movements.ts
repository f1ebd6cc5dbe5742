import { sql } from "drizzle-orm";
import { boolean, index, integer, json, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant, keyText, money } from "../columns";
import type { BalanceMovement } from "../formats/facts";
import type { EarlierFigure } from "../formats/movements";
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
    /** How its id was made. Null if it is the provider's own. */
    way: text(),
    /** It holds no money, and is only another id of this movement. */
    sameAs: keyText(),
    /** Of a fee in a row of its own: the id of the payment that the row names. */
    feeOf: keyText(),
    /** Another amount that came too late to correct it, where one of the two rests on a file alone. */
    rival: money(),
    /** Oldest first. If the statement that corrected it is discarded, the last of these that still stands is right. */
    earlier: json().$type<EarlierFigure[]>(),
  },
  (table) => [
    primaryKey({ columns: [table.externalId, table.sourceId] }),
    index("movements_by_time")
      .on(table.sourceId, table.at)
      .where(sql`${table.kind} <> 'conversion'`),
    index("movements_by_series")
      .on(table.series)
      .where(sql`${table.series} is not null`),
    index("movements_by_twin")
      .on(table.sameAs)
      .where(sql`${table.sameAs} is not null`),
    index("movements_fees_of_payments")
      .on(table.sourceId, table.feeOf)
      .where(sql`${table.feeOf} is not null`),
    index("movements_with_rival")
      .on(table.sourceId)
      .where(sql`${table.rival} is not null`),
    index("movements_unlisted")
      .on(table.sourceId, table.at)
      .where(sql`not ${table.listed}`),
  ],
);

export type Movement = typeof movements.$inferSelect;
