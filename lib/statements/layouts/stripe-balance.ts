import type { BalanceMovement } from "@/lib/payments/facts";
import { excerpt } from "@/lib/text";
import type { Cells } from "../cells";
import { plainWord } from "../sheet";
import { negated, type Layout, type MovementEntry, type PaymentEntry } from "./layout";

/** By reporting category. */
const PARTS = new Map<string, PaymentEntry["kind"]>([
  ["charge", "capture"],
  ["chargefailure", "capture"],
  ["partialcapturereversal", "capture"],
  ["refund", "refund"],
  ["refundfailure", "refund"],
  ["dispute", "dispute"],
  ["disputereversal", "dispute"],
]);

/** The list of categories is open-ended. Any other one moved the balance too, and is booked as an adjustment. */
const MOVEMENTS = new Map<string, BalanceMovement["kind"]>([
  ["payout", "payout"],
  ["payoutreversal", "payout"],
  ["fee", "fee"],
  ["networkcost", "fee"],
  ["tax", "fee"],
  ["currencyconversion", "conversion"],
]);

const DONE_STAGE = 2;
const UNDONE_STAGE = 4;

function readMovement(cells: Cells, category: string): MovementEntry {
  const id = cells.id("id");
  const common = {
    currency: cells.currency("currency"),
    at: cells.date("date").from,
    memo: excerpt(cells.text("memo") || cells.text("type"), 200),
  };
  const movements: BalanceMovement[] = [
    { id, kind: MOVEMENTS.get(category) ?? "adjustment", amount: negated(cells.amount("amount")), ...common },
    { id: `${id}:fee`, kind: "fee", amount: cells.optionalAmount("fee") ?? "0", ...common },
  ];
  return { line: cells.row.line, kind: "movement", movements: movements.filter(({ amount }) => /[1-9]/.test(amount)) };
}

/** "Balance change from activity", itemized, and the itemized payouts report: a row for each balance transaction. */
export const stripeBalanceLayout: Layout = {
  title: "Stripe itemized balance report",
  provider: "stripe",
  headers: {
    id: ["balance_transaction_id"],
    date: ["created_utc", "created", "effective_at_utc", "effective_at"],
    type: ["reporting_category"],
    currency: ["currency"],
    amount: ["gross"],
    fee: ["fee"],
    partId: ["source_id", "refund_id", "payout_id"],
    chargeId: ["charge_id"],
    intentId: ["payment_intent_id"],
    chargedAmount: ["customer_facing_amount"],
    chargedCurrency: ["customer_facing_currency"],
    memo: ["description"],
  },
  required: ["id", "date", "type", "currency", "amount"],
  listsConverted: (has) => !has("chargedAmount") || !has("chargedCurrency"),

  cannotCheck: () => [
    "Payments that did not move money, such as failed ones: the report does not list them.",
    "Refunds and disputes booked here that the report does not list: they may belong to another period.",
  ],

  read(cells) {
    const category = plainWord(cells.text("type")) || cells.fail("type", "needs a category");
    const kind = PARTS.get(category);
    if (!kind) return readMovement(cells, category);

    const chargeId = cells.optionalId("chargeId") || (category === "charge" ? cells.optionalId("partId") : "");
    const externalId =
      cells.optionalId("intentId") ||
      chargeId ||
      cells.fail("type", "names no payment. Export the report with the columns payment_intent_id and charge_id");
    const gross = cells.amount("amount");
    const charged = cells.text("chargedCurrency") ? cells.optionalAmount("chargedAmount") : undefined;
    const size = (charged ?? gross).replace("-", "");
    const undoes = gross.startsWith("-") === (kind === "capture");
    return {
      line: cells.row.line,
      kind,
      externalId,
      alias: chargeId || undefined,
      partId: cells.id(kind === "capture" ? "id" : "partId"),
      stage: kind === "capture" ? undefined : undoes ? UNDONE_STAGE : DONE_STAGE,
      status: "paid",
      currency: cells.currency(charged ? "chargedCurrency" : "currency"),
      amount: undoes ? `-${size}` : size,
      fee: cells.optionalAmount("fee"),
      feeCurrency: cells.currency("currency"),
      feeId: category === "charge" ? undefined : cells.id("id"),
      when: cells.date("date"),
    };
  },
};
