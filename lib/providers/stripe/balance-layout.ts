// Stripe's two files that have a row for each balance transaction.
import type { Layout, StatementCells } from "../contract/layout";
import { CATEGORIES, categoryOfType } from "./categories";
import { asStripeWord, readTransaction, typeOf } from "./transaction-row";

const COMMON = {
  lists: ["payment", "refund", "dispute", "payout", "fee"],
  listsConverted: (has) => !has("chargedAmount") || !has("chargedCurrency"),
  cannotCheck: () => ["Payments that did not move money, such as failed ones: the file does not list them."],
  totalOf: (cells) => cells.optionalAmount("amount"),
} satisfies Partial<Layout>;

const COMMON_HEADERS = {
  currency: ["currency"],
  fee: ["fee"],
  net: ["net"],
  chargeId: ["charge_id"],
  intentId: ["payment_intent_id"],
  chargedAmount: ["customer_facing_amount"],
  chargedCurrency: ["customer_facing_currency"],
  memo: ["description"],
  email: ["customer_email"],
  customerName: ["customer_name"],
  customerId: ["customer_id"],
  brand: ["card_brand"],
  account: ["balance_type"],
  method: ["payment_method_type"],
  batch: ["automatic_payout_id"],
};

/** "Balance change from activity" and "Payout reconciliation", itemized. */
export const stripeBalanceLayout: Layout = {
  ...COMMON,
  title: "Stripe itemized balance report",
  // Its activity leaves payouts to a report of their own.
  lists: ["payment", "refund", "dispute", "fee"],
  headers: {
    ...COMMON_HEADERS,
    id: ["balance_transaction_id"],
    date: ["created_utc", "created"],
    type: ["reporting_category"],
    amount: ["gross"],
    partId: ["source_id", "refund_id"],
  },
  required: ["id", "date", "type", "currency", "amount"],
  knowsType: (word) => CATEGORIES.has(asStripeWord(word)),
  read: (cells) => readTransaction(cells, typeOf(cells)),
};

/** The type `adjustment` covers disputes and failed refunds too, which the source or the description tells. */
function categoryOf(cells: StatementCells): string {
  const type = typeOf(cells);
  if (type !== "adjustment") return categoryOfType(type);
  const sourceId = cells.text("partId");
  if (/^(?:dp|du)_/.test(sourceId) || /^chargeback (?:withdrawal|reversal)/i.test(cells.text("memo"))) return "dispute";
  return /^(?:re|pyr)_/.test(sourceId) ? "refund_failure" : categoryOfType(type);
}

/** The export of the Dashboard's list of all activity. */
export const stripeHistoryLayout: Layout = {
  ...COMMON,
  title: "Stripe balance history",
  headers: {
    ...COMMON_HEADERS,
    id: ["id"],
    date: ["Created (UTC)", "Created date (UTC)", "Created"],
    type: ["Type"],
    amount: ["Amount"],
    partId: ["Source"],
  },
  required: ["id", "date", "type", "partId", "currency", "amount", "net"],
  listsAuthorized: true,
  knowsType: (word) => CATEGORIES.has(categoryOfType(asStripeWord(word))),
  read: (cells) => readTransaction(cells, categoryOf(cells)),
};
