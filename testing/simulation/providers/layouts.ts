// The files in which providers state a balance.
import { happenedAt } from "../model/calendar";
import { decimal } from "../model/cents";
import type { Row } from "../model/rows";
import { CURRENCY, type LayoutName } from "../model/truth";
import type { World } from "../world";
import { paypalIdsOf } from "./paypal";
import { idsOf } from "./stripe";

interface Layout {
  /** Gives undefined for a row that such a file does not list. */
  cells(row: Row, world: World): Record<string, string | undefined> | undefined;
  mapping?: object;
}

const dateOf = ({ tick }: Row) => happenedAt(tick).toISOString();

const listed = (row: Row, world: World) => ({
  id: row.type === "payment" ? world.idOf(row.name) : row.name,
  amount: decimal(row.amount),
  currency: CURRENCY,
  status: row.isPaid ? "paid" : "failed",
  date: dateOf(row),
  fee: decimal(row.fee),
  reference: world.reference(row.invoice),
});

const TYPES = [
  "payment",
  "refund",
  "dispute",
  "refund_reversal",
  "dispute_reversal",
  "payout",
  "payout_reversal",
  "fee",
];
const COLUMNS = ["id", "amount", "currency", "status", "date", "fee", "reference", "type", "parentId"];
const eachAsItself = (words: string[]) => Object.fromEntries(words.map((word) => [word, word]));

export const LAYOUTS: Record<LayoutName, Layout> = {
  plain: {
    cells: (row, world) =>
      row.type === "payment" ? { ...listed(row, world), refunded: decimal(row.refunded) } : undefined,
  },

  typed: {
    cells: (row, world) => ({
      ...listed(row, world),
      type: row.type,
      parentId: row.type === "payment" ? "" : row.payment && world.idOf(row.payment),
    }),
    mapping: { columns: eachAsItself(COLUMNS), types: eachAsItself(TYPES) },
  },

  "paypal activity": {
    cells(row, world) {
      const { code, id, reference } = paypalIdsOf(row);
      return {
        Date: dateOf(row),
        Type: row.type,
        "Transaction Event Code": code,
        Status: row.isPaid ? "Completed" : "Denied",
        Currency: CURRENCY,
        Gross: decimal(row.amount),
        Fee: decimal(-row.fee),
        "Transaction ID": id,
        "Reference Txn ID": reference,
        "Invoice Number": world.reference(row.invoice),
      };
    },
  },

  /** It names only charges, which may later turn out to be PaymentIntents that are known already. */
  "stripe payments": {
    cells: (row) =>
      row.type === "payment"
        ? {
            id: idsOf(row).charge,
            "Created date (UTC)": dateOf(row),
            Amount: decimal(row.amount),
            "Amount Refunded": decimal(row.refunded),
            Currency: CURRENCY,
            Status: row.isPaid ? "Paid" : "Failed",
            Fee: decimal(row.fee),
            "Converted Currency": CURRENCY,
          }
        : undefined,
  },

  "stripe balance": {
    cells(row) {
      const { transaction, category, source, intent, charge } = idsOf(row);
      if (!row.isPaid) return undefined;
      return {
        balance_transaction_id: transaction,
        created_utc: dateOf(row),
        reporting_category: category,
        currency: CURRENCY,
        gross: decimal(row.amount),
        fee: decimal(row.fee),
        source_id: source,
        payment_intent_id: intent,
        charge_id: charge,
      };
    },
  },
};
