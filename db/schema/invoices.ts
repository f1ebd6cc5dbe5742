import { sql } from "drizzle-orm";
import { boolean, check, date, index, integer, pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { instant, keyText, MODES, money, oneOf } from "../columns";
import { users } from "./people";

export const INVOICE_STATUSES = ["open", "partly_paid", "paid", "overpaid", "written_off", "canceled"] as const;
export type InvoiceStatus = (typeof INVOICE_STATUSES)[number];

export const invoices = pgTable(
  "invoices",
  {
    id: uuid().primaryKey(),
    reference: keyText().notNull(),
    mode: text({ enum: MODES }).notNull(),
    description: text(),
    customer: text(),
    issuedOn: date(),
    currency: text().notNull(),
    amount: money().notNull(),
    /** The sum of its allocations. */
    paid: money().notNull(),
    /** The sums of the adjustments that explain its shortfall and its excess. */
    writtenOff: money().notNull(),
    kept: money().notNull(),
    status: text({ enum: INVOICE_STATUSES }).notNull(),
    dueAt: instant(),
    /** Its due date has come and was looked at; and it is still owed. */
    dueChecked: boolean().notNull().default(false),
    short: boolean().notNull().default(false),
    /** Payments that came before it have yet to be allocated. */
    matching: boolean().notNull().default(false),
    /** The source that last paid towards it. Until there is one, its exceptions go to `ownerId`. */
    sourceId: integer(),
    ownerId: uuid()
      .notNull()
      .references(() => users.id),
    revision: integer().notNull(),
    createdAt: instant().notNull(),
    /** When it was first paid in full. Never cleared, so that `invoice.paid` goes out once. */
    paidAt: instant(),
  },
  (table) => [
    uniqueIndex("invoices_one_per_reference")
      .on(table.reference, table.mode)
      .where(sql`${table.status} <> 'canceled'`),
    index("invoices_by_reference").on(table.reference),
    index("invoices_by_customer")
      .on(sql`lower(${table.customer}) collate "C"`)
      .where(sql`${table.customer} is not null`),
    index("invoices_by_status").on(table.status, table.id),
    index("invoices_short")
      .on(table.id)
      .where(sql`${table.short}`),
    index("invoices_due")
      .on(table.dueAt)
      .where(sql`not ${table.dueChecked} and ${table.dueAt} is not null`),
    index("invoices_matching")
      .on(table.id)
      .where(sql`${table.matching}`),
    check("invoices_mode", oneOf(table.mode, MODES)),
    check("invoices_status", oneOf(table.status, INVOICE_STATUSES)),
    check(
      "invoices_amounts",
      sql`${table.amount} > 0 and ${table.paid} >= 0 and least(${table.writtenOff}, ${table.kept}) >= 0`,
    ),
  ],
);

export type Invoice = typeof invoices.$inferSelect;
