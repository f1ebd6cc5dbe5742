// Both tables are derived from a payment's facts, and written in the commit that changes the payment.
import { sql } from "drizzle-orm";
import { boolean, check, index, integer, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { instant, keyText, money, oneOf } from "../columns";
import { DISPUTE_STATES, REFUND_STATES, type DisputeState, type RefundState } from "../formats/words";
import { payments } from "./payments";

const partColumns = () => ({
  id: uuid().primaryKey(),
  paymentId: uuid()
    .notNull()
    .references(() => payments.id),
  sourceId: integer().notNull(),
  /** Empty where the provider gives none, as for what a running total holds beyond the known refunds. */
  externalId: keyText().notNull(),
  amount: money().notNull(),
  currency: text().notNull(),
  /** Whether its money is out of the provider's balance now. */
  moved: boolean().notNull(),
  /** In the provider's words: why a refund failed, or why the customer disputes. */
  reason: text(),
  revision: integer().notNull(),
  /** By the provider's clock, as is `statusAt`. */
  createdAt: instant().notNull(),
  statusAt: instant().notNull(),
});

export const refunds = pgTable(
  "refunds",
  {
    ...partColumns(),
    status: keyText().$type<RefundState>().notNull(),
    bankReference: keyText(),
    /** While it is pending and nobody has been told: when it has been so for too long. */
    dueBy: instant(),
  },
  (table) => [
    unique("refunds_business_identity").on(table.paymentId, table.externalId),
    index("refunds_by_time").on(table.createdAt, table.id),
    index("refunds_by_status").on(table.status, table.createdAt, table.id),
    index("refunds_by_external_id").on(table.externalId),
    index("refunds_by_bank_reference")
      .on(table.bankReference)
      .where(sql`${table.bankReference} is not null`),
    index("refunds_awaited")
      .on(table.dueBy)
      .where(sql`${table.dueBy} is not null`),
    check("refunds_status", oneOf(table.status, REFUND_STATES)),
  ],
);

export type Refund = typeof refunds.$inferSelect;

export const disputes = pgTable(
  "disputes",
  {
    ...partColumns(),
    status: keyText().$type<DisputeState>().notNull(),
    respondBy: instant(),
  },
  (table) => [
    unique("disputes_business_identity").on(table.paymentId, table.externalId),
    index("disputes_by_time").on(table.createdAt, table.id),
    index("disputes_by_status").on(table.status, table.createdAt, table.id),
    index("disputes_by_external_id").on(table.externalId),
    check("disputes_status", oneOf(table.status, DISPUTE_STATES)),
  ],
);

export type Dispute = typeof disputes.$inferSelect;

/** Payments whose references are still to be checked for double payments: a row for each batch that was booked. */
export const doubleChecks = pgTable("double_checks", {
  id: uuid().primaryKey(),
  paymentIds: uuid().array().notNull(),
});

/** What was booked before refunds and disputes had rows: notifications to read again, and then payments to review. */
export const caseBacklog = pgTable(
  "case_backlog",
  { kind: text({ enum: ["notification", "payment"] }).notNull(), id: uuid().notNull() },
  (table) => [primaryKey({ columns: [table.kind, table.id] })],
);
