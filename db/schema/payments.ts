import { sql } from "drizzle-orm";
import { boolean, check, index, integer, json, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { instant, keyText, money, oneOf } from "../columns";
import type { Particulars, StatedShare } from "../formats/facts";
import type { Parts } from "../formats/parts";
import { PAYMENT_STATUSES, type PaymentStatus } from "../formats/words";
import { sources } from "./sources";

export { PAYMENT_STATUSES, type PaymentStatus } from "../formats/words";

export const payments = pgTable(
  "payments",
  {
    id: uuid().primaryKey(),
    sourceId: integer()
      .notNull()
      .references(() => sources.id),
    externalId: keyText().notNull(),
    /** Null, with the currency, while only its refunds or details are known. Such a row is not shown. */
    status: keyText().$type<PaymentStatus>(),
    currency: text(),
    amount: money().notNull(),
    received: money().notNull(),
    refunded: money().notNull(),
    disputed: money().notNull(),
    /** The part of `received` that is tax which the provider keeps, where it says so. */
    tax: money(),
    /** Decimal amounts by currency, since a fee may be charged in another one. */
    fees: json().$type<Record<string, string>>(),
    reference: keyText(),
    email: keyText(),
    particulars: json().$type<Particulars>(),
    parts: json().$type<Parts>(),
    /** The wallet and the top-up that the provider's record names. */
    walletReference: text(),
    topUpKey: text(),
    /** What a bank transfer is for. */
    shares: json().$type<StatedShare[]>(),
    /** The connected account that holds it, where its source hears from several. */
    account: keyText(),
    /** How much was given on, and where to. These are derived, and name one of each where it was split. */
    allocated: money().notNull(),
    invoiceId: uuid(),
    walletId: uuid(),
    /** Set when two records turned out to be one payment. This one is then empty and not shown. */
    mergedInto: uuid(),
    revision: integer().notNull(),
    /** By the provider's clock, as is `paidAt`. */
    createdAt: instant().notNull(),
    paidAt: instant(),
    /** While money is on its way or reserved: when news of the outcome is overdue. */
    dueBy: instant(),
    updatedAt: instant().notNull(),
  },
  (table) => [
    unique("payments_business_identity").on(table.externalId, table.sourceId),
    index("payments_by_status").on(table.sourceId, table.status, table.id),
    index("payments_by_amount").on(table.amount, table.id),
    index("payments_by_currency").on(table.currency, table.amount, table.id),
    index("payments_by_reference")
      .on(table.reference)
      .where(sql`${table.reference} is not null`),
    index("payments_by_email")
      .on(table.email)
      .where(sql`${table.email} is not null`),
    index("payments_by_account")
      .on(table.sourceId, table.account)
      .where(sql`${table.account} is not null`),
    index("payments_awaited")
      .on(table.dueBy)
      .where(sql`${table.dueBy} is not null`),
    check("payments_status", oneOf(table.status, PAYMENT_STATUSES)),
    check("payments_not_negative", sql`least(${table.received}, ${table.refunded}, ${table.disputed}) >= 0`),
    check(
      "payments_allocated_within_received",
      sql`${table.allocated} between 0 and greatest(${table.received} - ${table.refunded} - ${table.disputed}, 0)`,
    ),
  ],
);

export type Payment = typeof payments.$inferSelect;

export const paymentAliases = pgTable(
  "payment_aliases",
  {
    alias: keyText().notNull(),
    sourceId: integer().notNull(),
    paymentId: uuid()
      .notNull()
      .references(() => payments.id),
    /** A record that several payments may share, such as a Stripe invoice. It lends details and merges nothing. */
    shared: boolean().notNull(),
  },
  (table) => [primaryKey({ columns: [table.alias, table.sourceId, table.paymentId] })],
);
