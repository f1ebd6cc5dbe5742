import { sql } from "drizzle-orm";
import { check, date, index, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../columns";
import { payments } from "./payments";
import { users } from "./people";

const userId = () => uuid().references(() => users.id);

export const paymentNotes = pgTable(
  "payment_notes",
  {
    id: uuid().primaryKey(),
    paymentId: uuid()
      .notNull()
      .references(() => payments.id),
    userId: userId().notNull(),
    at: instant().notNull(),
    text: text().notNull(),
  },
  (table) => [index("payment_notes_by_payment").on(table.paymentId)],
);

/** A person's present or next time away. Both days count, in the company's time zone. */
export const absences = pgTable(
  "absences",
  {
    userId: userId().primaryKey(),
    standInId: userId().notNull(),
    firstDay: date().notNull(),
    lastDay: date().notNull(),
  },
  (table) => [
    check("absences_have_another_stand_in", sql`${table.standInId} <> ${table.userId}`),
    check("absences_run_forward", sql`${table.firstDay} <= ${table.lastDay}`),
  ],
);

export const digestReaders = pgTable("digest_readers", {
  userId: userId().primaryKey(),
  /** The last Monday whose digest they were sent, or had missed when they asked for it. */
  sentFor: date().notNull(),
});

/** Events of exceptions that have yet to become messages. A trigger adds them while an endpoint asks for any. */
export const exceptionNews = pgTable(
  "exception_news",
  { eventId: uuid().notNull(), exceptionId: uuid().notNull() },
  (table) => [primaryKey({ columns: [table.eventId, table.exceptionId] })],
);
