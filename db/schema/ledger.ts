import { sql } from "drizzle-orm";
import { boolean, check, date, index, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant, keyText, MODES, money, oneOf } from "../columns";
import { ACCOUNTS, TRANSFER_KINDS } from "../ledger-words";
import { payments } from "./payments";

export * from "../ledger-words";

const movementColumns = () => ({
  mode: text({ enum: MODES }).notNull(),
  sourceId: integer(),
  kind: text({ enum: TRANSFER_KINDS }).notNull(),
  /** It undoes earlier transfers of its kind, so its accounts are swapped. */
  reversal: boolean().notNull(),
  debit: text({ enum: ACCOUNTS }).notNull(),
  credit: text({ enum: ACCOUNTS }).notNull(),
  currency: text().notNull(),
  amount: money().notNull(),
});

/** Both entries of a transfer are one row, so none can be out of balance. Triggers forbid update and delete. */
export const transfers = pgTable(
  "transfers",
  {
    id: uuid().primaryKey(),
    key: keyText().notNull().unique(),
    ...movementColumns(),
    effectiveAt: instant().notNull(),
    recordedAt: instant().notNull(),
    /** When it really happened, if that was in a closed month. */
    belongsAt: instant(),
    paymentId: uuid().references(() => payments.id),
    notificationId: uuid(),
    invoiceId: uuid(),
    walletId: uuid(),
    memo: text(),
  },
  (table) => [
    index("transfers_by_time").on(table.effectiveAt, table.id),
    index("transfers_by_payment")
      .on(table.paymentId)
      .where(sql`${table.paymentId} is not null`),
    index("transfers_by_invoice")
      .on(table.invoiceId)
      .where(sql`${table.invoiceId} is not null`),
    // A payment's transfers are found through the payment; this finds a notification's other ones.
    index("transfers_by_notification")
      .on(table.notificationId)
      .where(sql`${table.paymentId} is null and ${table.notificationId} is not null`),
    // For the journal's filters. An ordinary payment enters neither.
    index("transfers_uncommon")
      .on(table.effectiveAt, table.id)
      .where(sql`${table.kind} not in ('payment', 'fee', 'invoice_allocation', 'usage')`),
    index("transfers_late")
      .on(table.effectiveAt, table.id)
      .where(sql`${table.belongsAt} is not null`),
    check("transfers_positive", sql`${table.amount} > 0`),
    check("transfers_two_accounts", sql`${table.debit} <> ${table.credit}`),
    check("transfers_mode", oneOf(table.mode, MODES)),
    check(
      "transfers_name_their_source",
      sql`${table.sourceId} is not null or 'provider_balance' not in (${table.debit}, ${table.credit})`,
    ),
    check(
      "transfers_name_their_wallet",
      sql`${table.walletId} is not null or 'wallets' not in (${table.debit}, ${table.credit})`,
    ),
  ],
);

export type Transfer = typeof transfers.$inferSelect;

/** Sums of transfers by day in the company's time zone. A trigger appends to it; a duty folds the rows. */
export const ledgerTotals = pgTable(
  "ledger_totals",
  {
    day: date().notNull(),
    ...movementColumns(),
    count: integer().notNull(),
    folded: boolean().notNull().default(false),
  },
  (table) => [
    index("ledger_totals_by_day").on(table.day),
    index("ledger_totals_by_source").on(table.sourceId),
    index("ledger_totals_unfolded")
      .on(table.day)
      .where(sql`not ${table.folded}`),
  ],
);
