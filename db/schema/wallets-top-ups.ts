import { sql } from "drizzle-orm";
import { boolean, check, index, integer, json, pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { instant, money, oneOf } from "../columns";
import { sources } from "./sources";
import { count, walletId } from "./wallets";

export const TOP_UP_STATUSES = ["pending", "verified", "settled", "declined"] as const;
export const OPEN_STATUSES = ["pending", "verified"] as const;

/** `recovered`: the processor charged it, but this database had no row for it, as happens after a restore. */
export const TOP_UP_CAUSES = ["floor", "refused", "look_ahead", "recheck", "recovered"] as const;
export type TopUpCause = (typeof TOP_UP_CAUSES)[number];

export const topUps = pgTable(
  "top_ups",
  {
    /** The top-up's key: the idempotency key of every call to charge it. */
    id: uuid().primaryKey(),
    walletId: walletId(),
    sourceId: integer()
      .notNull()
      .references(() => sources.id),
    simulated: boolean().notNull(),
    status: text({ enum: TOP_UP_STATUSES }).notNull(),
    amount: money().notNull(),
    currency: text().notNull(),
    customer: text().notNull(),
    paymentMethod: text().notNull(),
    /** Exactly what the processor is sent, each time. */
    parameters: json().$type<object>().notNull(),

    /** Why it opened, and the figures that its amount came from. */
    cause: text({ enum: TOP_UP_CAUSES }).notNull(),
    entrySequence: count(),
    refusedAmount: money(),
    available: money().notNull(),
    upcoming: money().notNull(),
    floor: money().notNull(),
    target: money().notNull(),

    /** Counted before each call, so zero proves that this database never sent it. */
    sends: integer().notNull(),
    tries: integer().notNull(),
    nextTryAt: instant(),
    /** What a person has been told about it. */
    alarm: text({ enum: ["overdue", "key_expired"] }),
    externalId: text(),
    paymentId: uuid(),
    /** The processor has said that it failed, which is not final until the charge is canceled there. */
    failing: boolean().notNull(),
    declineCode: text(),
    declineReason: text(),
    credited: money(),
    openedAt: instant().notNull(),
    closedAt: instant(),
  },
  (table) => [
    uniqueIndex("top_ups_one_open").on(table.walletId).where(oneOf(table.status, OPEN_STATUSES)),
    index("top_ups_by_wallet").on(table.walletId, table.id),
    index("top_ups_due")
      .on(table.nextTryAt)
      .where(sql`${table.nextTryAt} is not null`),
    check("top_ups_status", oneOf(table.status, TOP_UP_STATUSES)),
    check("top_ups_positive", sql`${table.amount} > 0`),
    check("top_ups_due_while_open", sql`(${oneOf(table.status, OPEN_STATUSES)}) = (${table.nextTryAt} is not null)`),
    check("top_ups_settled_is_credited", sql`${table.status} <> 'settled' or ${table.credited} is not null`),
    check("top_ups_credit_has_payment", sql`${table.credited} is null or ${table.paymentId} is not null`),
  ],
);

export type TopUp = typeof topUps.$inferSelect;

export const STEP_KINDS = [
  "opened",
  "call",
  "reply",
  "lookup",
  "cancel",
  "no_answer",
  "verified",
  "settled",
  "declined",
  "credited",
] as const;
export type StepKind = (typeof STEP_KINDS)[number];

/** A top-up's timeline. Its notifications are those of its payment. */
export const topUpSteps = pgTable(
  "top_up_steps",
  {
    id: uuid().primaryKey(),
    topUpKey: uuid()
      .notNull()
      .references(() => topUps.id),
    at: instant().notNull(),
    kind: text({ enum: STEP_KINDS }).notNull(),
    detail: text().notNull(),
  },
  (table) => [index("top_up_steps_by_top_up").on(table.topUpKey, table.id)],
);

export type TopUpStep = typeof topUpSteps.$inferSelect;
