import { sql } from "drizzle-orm";
import { boolean, date, index, integer, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { instant, keyText, MODES, money } from "../columns";
import { PAYOUT_ITEM_KINDS, PROVIDER_PAYOUT_STATUSES } from "../formats/payouts";
import { sources } from "./sources";

/** Money that a provider sends to the bank. Its movements hold the ledger's side; this follows it on its way. */
export const payouts = pgTable(
  "payouts",
  {
    id: uuid().primaryKey(),
    sourceId: integer()
      .notNull()
      .references(() => sources.id),
    mode: text({ enum: MODES }).notNull(),
    /** The provider's id for it, or its movement's while no other is known. */
    externalId: keyText().notNull(),
    /** The movement that took the money out, and the one that brought it back. */
    movementId: keyText(),
    returnId: keyText(),
    currency: text().notNull(),
    /** What the bank should show: negative if the provider takes money from the account. */
    amount: money().notNull(),
    sentAt: instant().notNull(),
    providerStatus: text({ enum: PROVIDER_PAYOUT_STATUSES }),
    /** When the provider last said something of it. */
    toldAt: instant(),
    /** Set once it failed, was canceled or was corrected to nothing: the bank should not keep it. */
    endedAt: instant(),
    /** As the provider told it. */
    expectedOn: date(),
    bankReference: text(),
    failureReason: text(),
    /** The name under which its contents are filed. */
    batch: keyText(),
    /** The sum of its arrivals and the day of the last, or null without any. */
    arrivedAmount: money(),
    arrivedOn: date(),
    /** It is new, or has changed in what a bank line is matched by. Whoever matches lines clears this. */
    matchDue: boolean().notNull(),
  },
  (table) => [
    unique("payouts_identity").on(table.externalId, table.sourceId),
    index("payouts_by_movement").on(table.movementId),
    index("payouts_by_return")
      .on(table.returnId)
      .where(sql`${table.returnId} is not null`),
    index("payouts_by_batch")
      .on(table.batch)
      .where(sql`${table.batch} is not null`),
    index("payouts_by_time").on(table.sentAt, table.id),
    index("payouts_to_match")
      .on(table.id)
      .where(sql`${table.matchDue}`),
  ],
);

export type Payout = typeof payouts.$inferSelect;

/** What a bank line holds of a payout. */
export const payoutArrivals = pgTable(
  "payout_arrivals",
  {
    lineId: uuid().notNull(),
    payoutId: uuid()
      .notNull()
      .references(() => payouts.id),
    accountId: uuid().notNull(),
    bookedOn: date().notNull(),
    /** Negative for a debit, as when the bank sends a payout back. */
    amount: money().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.lineId, table.payoutId] }),
    index("payout_arrivals_by_payout").on(table.payoutId),
  ],
);

export type PayoutArrival = typeof payoutArrivals.$inferSelect;

/** What a payout carried, as an event or a pull told it. What a failed payout held is carried again by a later one. */
export const payoutItems = pgTable(
  "payout_items",
  {
    sourceId: integer().notNull(),
    /** The payout's `batch`. Its items may be told before it is booked. */
    batch: keyText().notNull(),
    externalId: keyText().notNull(),
    kind: text({ enum: PAYOUT_ITEM_KINDS }).notNull(),
    /** The provider's id for the payment, or an alias. The payment may not be known yet. */
    payment: keyText(),
    currency: text().notNull(),
    /** Positive when money entered the provider's balance. */
    amount: money().notNull(),
    fee: money().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.batch, table.sourceId, table.externalId] }),
    index("payout_items_by_payment")
      .on(table.payment)
      .where(sql`${table.payment} is not null`),
  ],
);
