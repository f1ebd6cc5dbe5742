// The rows of statements that say in which batch, or payout, each was settled. They are read after the reconciliation.
import { sql } from "drizzle-orm";
import { boolean, index, integer, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { keyText, money } from "../columns";
import type { PaymentEntry } from "../formats/official";
import { PAYOUT_ITEM_KINDS } from "../formats/payouts";

export const batchReadings = pgTable(
  "batch_readings",
  {
    id: uuid().primaryKey(),
    /** Null once that was discarded or mapped again. */
    reconciliationId: uuid().unique("batch_readings_once"),
    sourceId: integer().notNull(),
    batches: json().$type<string[]>().notNull(),
    /** Its rows are yet to be stored, or removed. */
    due: boolean().notNull(),
    lastLine: integer().notNull(),
  },
  (table) => [
    index("batch_readings_due")
      .on(table.id)
      .where(sql`${table.due}`),
  ],
);

export type BatchReading = typeof batchReadings.$inferSelect;

export const batchRows = pgTable(
  "batch_rows",
  {
    readingId: uuid().notNull(),
    line: integer().notNull(),
    batch: keyText(),
    /** The same in every statement that has the row. */
    externalId: keyText().notNull(),
    kind: text({ enum: PAYOUT_ITEM_KINDS }).notNull(),
    payment: keyText(),
    /** In the balance's currency, and positive when money entered it. */
    currency: text().notNull(),
    amount: money().notNull(),
    fee: money().notNull(),
    /** For a statement that lists each capture, to hold another batch's rows against. */
    capture: json().$type<PaymentEntry>(),
  },
  (table) => [
    primaryKey({ columns: [table.readingId, table.line] }),
    index("batch_rows_by_payment")
      .on(table.payment)
      .where(sql`${table.payment} is not null`),
  ],
);
