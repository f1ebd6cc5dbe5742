import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  check,
  date,
  index,
  integer,
  pgTable,
  primaryKey,
  smallint,
  text,
  unique,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { instant, keyText, MODES, money, oneOf } from "../columns";
import { sources } from "./sources";

export const count = () => bigint({ mode: "number" });

/** In order of urgency. A wallet's `attention` is its place in this list. */
export const WALLET_STATES = ["suspended", "grace", "overdrawn", "paused", "topping_up", "low", "ok"] as const;
export type WalletState = (typeof WALLET_STATES)[number];

export const PAUSE_CAUSES = ["declined", "disputed", "capped", "stopped"] as const;
export type PauseCause = (typeof PAUSE_CAUSES)[number];

/** The row's lock guards the wallet's entries, holds, recurring charges and top-ups too. */
export const wallets = pgTable(
  "wallets",
  {
    id: uuid().primaryKey(),
    reference: keyText().notNull(),
    mode: text({ enum: MODES }).notNull(),
    currency: text().notNull(),
    /** Only the trigger on entries changes these three. */
    balance: money().notNull(),
    held: money().notNull(),
    lastSequence: count().notNull(),
    lastEntryAt: instant().notNull(),
    /** Counts the messages about it. */
    revision: integer().notNull(),
    createdAt: instant().notNull(),
    /** It came with an opening balance, which stands for all that was paid before `createdAt`. */
    imported: boolean().notNull(),

    floor: money(),
    target: money(),
    topUpsOn: boolean().notNull(),
    sourceId: integer().references(() => sources.id),
    simulated: boolean().notNull(),
    customer: text(),
    paymentMethod: text(),
    /** Null means the default, which follows the target. */
    dailyCap: money(),
    monthlyCap: money(),
    openTopUpKey: uuid(),
    pausedBecause: text({ enum: PAUSE_CAUSES }),
    /** Null while paused means that no time ends the pause. */
    resumeAt: instant(),
    declinesInARow: integer().notNull(),

    spendingLimit: money(),
    spent: money().notNull(),
    /** The month that `spent` is of, as 2027-01. */
    spentIn: text(),

    /** Recurring charges that are in arrears or inside the look-ahead. */
    upcoming: money().notNull(),
    arrears: money().notNull(),
    chargesCheckAt: instant(),
    graceDays: integer().notNull(),
    graceEndsAt: instant(),
    suspendedAt: instant(),

    /** Totals of the entries after `totalsAfter`, which is where the last top-up settled. */
    totalsAfter: count().notNull(),
    usageCount: count().notNull(),
    usageAmount: money().notNull(),
    deliveredCount: count().notNull(),
    failedCount: count().notNull(),

    attention: smallint()
      .notNull()
      .generatedAlwaysAs(
        sql`case when suspended_at is not null then 0 when grace_ends_at is not null then 1 when balance < held then 2
          when top_ups_on and paused_because is not null then 3 when open_top_up_key is not null then 4
          when balance - held <= coalesce(floor, 0) then 5 else 6 end`,
      ),
  },
  (table) => [
    unique("wallets_reference").on(table.reference, table.mode),
    index("wallets_by_attention").on(table.attention, table.id),
    index("wallets_by_mode").on(table.mode, table.attention, table.id),
    index("wallets_charges_due")
      .on(table.chargesCheckAt)
      .where(sql`${table.chargesCheckAt} is not null`),
    index("wallets_paused")
      .on(table.pausedBecause, table.resumeAt)
      .where(sql`${table.pausedBecause} is not null`),
    check("wallets_mode", oneOf(table.mode, MODES)),
    check("wallets_held_not_negative", sql`${table.held} >= 0`),
    check("wallets_target_above_floor", sql`${table.target} > ${table.floor}`),
    check("wallets_live_is_not_simulated", sql`not ${table.simulated} or ${table.mode} = 'test'`),
    check(
      "wallets_top_ups_are_set_up",
      sql`not ${table.topUpsOn} or num_nulls(${table.floor}, ${table.target}, ${table.sourceId}, ${table.customer}, ${table.paymentMethod}) = 0`,
    ),
  ],
);

export type Wallet = typeof wallets.$inferSelect;

export const walletId = () =>
  uuid()
    .notNull()
    .references(() => wallets.id);

export const ENTRY_KINDS = [
  "opening_balance",
  "credit",
  "payment",
  "top_up",
  "take_back",
  "debit",
  "recurring_charge",
  "hold",
  "capture",
  "release",
  "expiry",
] as const;
export type EntryKind = (typeof ENTRY_KINDS)[number];

/** A wallet's statement: append-only, numbered without holes, and never going back in time. */
export const walletEntries = pgTable(
  "wallet_entries",
  {
    /** The trigger that applies entries finds each one's wallet, which spares a foreign key's check per row. */
    walletId: uuid().notNull(),
    sequence: count().notNull(),
    /** Shared with its transfer, if it moves the balance, or with the hold that it makes. */
    id: uuid().notNull(),
    at: instant().notNull(),
    kind: text({ enum: ENTRY_KINDS }).notNull(),
    /** What it adds to the balance and to the amount held, and what those then are. */
    amount: money().notNull(),
    heldChange: money().notNull(),
    balance: money().notNull(),
    held: money().notNull(),
    crossedFloor: boolean().notNull(),
    idempotencyKey: keyText(),
    /** A hash of the request, which tells a retry from another request under the same key. */
    fingerprint: text(),
    reason: text(),
    usageReference: keyText(),
    holdId: uuid(),
    /** The top-up that it opened, or that it credits. */
    topUpKey: uuid(),
    paymentId: uuid(),
    userId: uuid(),
    apiKeyId: uuid(),
  },
  (table) => [
    primaryKey({ columns: [table.walletId, table.sequence] }),
    uniqueIndex("wallet_entries_idempotency")
      .on(table.walletId, table.idempotencyKey)
      .where(sql`${table.idempotencyKey} is not null`),
    index("wallet_entries_by_time").on(table.walletId, table.at, table.sequence),
    index("wallet_entries_by_usage")
      .on(table.walletId, table.usageReference)
      .where(sql`${table.usageReference} is not null`),
    index("wallet_entries_crossings")
      .on(table.walletId, table.sequence)
      .where(sql`${table.crossedFloor}`),
    index("wallet_entries_credits")
      .on(table.walletId, table.sequence)
      .where(sql`${table.amount} > 0`),
    index("wallet_entries_not_debits")
      .on(table.walletId, table.sequence)
      .where(sql`${table.kind} <> 'debit'`),
    check("wallet_entries_kind", oneOf(table.kind, ENTRY_KINDS)),
    check(
      "wallet_entries_never_overdraw",
      sql`not ${oneOf(table.kind, ["debit", "hold", "recurring_charge"])} or ${table.balance} >= ${table.held}`,
    ),
    check(
      "wallet_entries_capture_within_hold",
      sql`${table.kind} <> 'capture' or ${table.amount} >= ${table.heldChange}`,
    ),
  ],
);

export type Entry = typeof walletEntries.$inferSelect;

export const HOLD_STATUSES = ["open", "captured", "released", "expired"] as const;

export const holds = pgTable(
  "holds",
  {
    id: uuid().primaryKey(),
    walletId: walletId(),
    status: text({ enum: HOLD_STATUSES }).notNull(),
    amount: money().notNull(),
    captured: money().notNull(),
    reason: text(),
    usageReference: keyText(),
    createdAt: instant().notNull(),
    expiresAt: instant().notNull(),
  },
  (table) => [
    uniqueIndex("holds_usage_reference")
      .on(table.walletId, table.usageReference)
      .where(sql`${table.usageReference} is not null`),
    index("holds_by_wallet").on(table.walletId, table.status, table.id),
    index("holds_expiring")
      .on(table.expiresAt)
      .where(sql`${table.status} = 'open'`),
    check("holds_status", oneOf(table.status, HOLD_STATUSES)),
    check("holds_captured_within_amount", sql`${table.amount} > 0 and ${table.captured} between 0 and ${table.amount}`),
  ],
);

export type Hold = typeof holds.$inferSelect;

export const recurringCharges = pgTable(
  "recurring_charges",
  {
    id: uuid().primaryKey(),
    walletId: walletId(),
    reference: keyText().notNull(),
    amount: money().notNull(),
    /** In a shorter month it falls due on the last day. */
    dayOfMonth: smallint().notNull(),
    /** The first period that is not posted. Days are those of the company's time zone. */
    nextDueOn: date().notNull(),
    /** Periods that fell due up to this day stay owed. */
    endedOn: date(),
  },
  (table) => [
    uniqueIndex("recurring_charges_reference")
      .on(table.walletId, table.reference)
      .where(sql`${table.endedOn} is null`),
    index("recurring_charges_by_wallet").on(table.walletId, table.id),
    check("recurring_charges_positive", sql`${table.amount} > 0`),
    check("recurring_charges_day", sql`${table.dayOfMonth} between 1 and 31`),
  ],
);

export type RecurringCharge = typeof recurringCharges.$inferSelect;
