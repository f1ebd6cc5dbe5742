import { sql } from "drizzle-orm";
import { boolean, check, index, integer, json, pgTable, text, uuid, type ExtraConfigColumn } from "drizzle-orm/pg-core";
import { instant, keyText, MODES, money, oneOf } from "../columns";
import type { Claims } from "../formats/claims";
import { ACCOUNTS } from "../ledger-words";
import { exceptions } from "./exceptions";
import { files } from "./files";
import { users } from "./people";

/**
 * A `match` gives a payment's money to an invoice, and a `credit` gives it to a wallet. A `grant` credits a wallet with
 * no payment behind it. An `acceptance` closes an exception and leaves the books as they are; triggers keep those.
 * A `line_match` says what a bank line is for, and a `set_aside` that it is none of these books' business.
 */
export const DECISION_KINDS = [
  "match",
  "credit",
  "grant",
  "adjustment",
  "write_off",
  "acceptance",
  "line_match",
  "set_aside",
] as const;
export type DecisionKind = (typeof DECISION_KINDS)[number];

export const SIDES = ["debit", "credit"] as const;

/** The figures of a payment that move its source's balance. */
export const BALANCE_PARTS = ["payment", "refund", "dispute", "fee"] as const;
export type BalancePart = (typeof BALANCE_PARTS)[number];

/** What a person decided about money. What they decided never changes; `standing` follows the evidence. */
export const decisions = pgTable(
  "decisions",
  {
    id: uuid().primaryKey(),
    kind: text({ enum: DECISION_KINDS }).notNull(),
    mode: text({ enum: MODES }),
    currency: text().notNull(),
    /** Null for a match or a credit of all that the payment has left. */
    amount: money(),
    /** How much of it has effect now. */
    standing: money().notNull(),
    revision: integer().notNull(),

    sourceId: integer(),
    /** Moves to the survivor when two records turn out to be one payment. */
    paymentId: uuid(),
    invoiceId: uuid(),
    walletId: uuid(),
    exceptionId: uuid().references(() => exceptions.id),
    exceptionKind: text(),

    /** What an adjustment or a write-off does, and to which account. */
    account: text({ enum: ACCOUNTS }),
    side: text({ enum: SIDES }),
    /** It shrinks with its difference. False for one that 0.1.0 posted and that fits no difference. */
    follows: boolean().notNull().default(false),
    /** A gap's difference is `official` less what is booked for these parts of the payment that has this provider's id. */
    externalId: keyText(),
    parts: json().$type<BalancePart[]>(),
    official: money(),
    /** The rest of that difference: what these would change of its refunds and disputes. */
    claims: json().$type<Claims>(),
    /** Of its first transfer. Later ones add a colon and the revision. */
    transferKey: keyText(),
    effectiveAt: instant().notNull(),

    reason: text().notNull(),
    evidence: text(),
    fileId: uuid().references(() => files.id),
    proposalId: uuid(),
    /** Null for one that an upgrade made, to keep a payment's money where it was. */
    decidedBy: uuid().references(() => users.id),
    decidedAt: instant().notNull(),
    reversedBy: uuid().references(() => users.id),
    reversedAt: instant(),
    reversedBecause: text(),
    /** The proposal that reversed or replaced it. */
    reversalId: uuid(),
    /** It came from an upgrade, and the next start compares it with the evidence. */
    unchecked: boolean().notNull().default(false),
  },
  (table) => {
    const byRecord = (name: string, column: ExtraConfigColumn) =>
      index(`decisions_by_${name}`)
        .on(column)
        .where(sql`${column} is not null`);
    return [
      byRecord("payment", table.paymentId),
      byRecord("invoice", table.invoiceId),
      byRecord("wallet", table.walletId),
      byRecord("exception", table.exceptionId),
      byRecord("external_id", table.externalId),
      index("decisions_unchecked")
        .on(table.id)
        .where(sql`${table.unchecked}`),
      check("decisions_kind", oneOf(table.kind, DECISION_KINDS)),
      check(
        "decisions_standing_within_amount",
        sql`${table.standing} between 0 and coalesce(${table.amount}, ${table.standing})`,
      ),
      check("decisions_reversed_have_no_effect", sql`${table.reversedAt} is null or ${table.standing} = 0`),
    ];
  },
);

export type Decision = typeof decisions.$inferSelect;
