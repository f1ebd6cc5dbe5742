import { excerpt } from "@/lib/kernel/text";
import type { BalanceMovement } from "../contract/facts";
import type { PaymentEntry } from "../contract/entries";
import { negated, StatementCells, type Layout } from "../contract/layout";
import { CATEGORIES, isPart } from "./categories";

const partOf = (category: string): PaymentEntry["kind"] =>
  category.startsWith("refund") ? "refund" : category.startsWith("dispute") ? "dispute" : "capture";

const DONE_STAGE = 2;
const UNDONE_STAGE = 4;

/** Positive amounts leave the balance. The ids are those that a pull gives, so that neither books them again. */
function movementsOf(
  cells: StatementCells,
  parts: [suffix: string, BalanceMovement["kind"], amount: string, currency?: string][],
) {
  const memo = excerpt(cells.text("memo") || cells.text("type"), 200);
  const [id, at] = [cells.id("id"), cells.date("date").from];
  return parts
    .filter(([, , amount]) => /[1-9]/.test(amount))
    .map(([suffix, kind, amount, currency = cells.currency("currency")]) => ({
      id: id + suffix,
      kind,
      amount,
      currency,
      at,
      memo,
    }));
}

/** "Balance change from activity", itemized, and the itemized payouts report: a row for each balance transaction. */
export const stripeBalanceLayout: Layout = {
  title: "Stripe itemized balance report",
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
    const category = cells.text("type").toLowerCase().replaceAll(" ", "_") || cells.fail("type", "needs a category");
    const gross = cells.amount("amount");
    const fee = cells.optionalAmount("fee");
    const moves = CATEGORIES.get(category) ?? "adjustment";
    if (!isPart(moves)) {
      const movements = movementsOf(cells, [
        ["", moves, negated(gross)],
        [":fee", "fee", fee ?? "0"],
      ]);
      return { line: cells.row.line, kind: "movement", movements };
    }

    const kind = partOf(category);
    const chargeId = cells.optionalId("chargeId") || (category === "charge" ? cells.optionalId("partId") : "");
    const externalId =
      cells.optionalId("intentId") ||
      chargeId ||
      cells.fail("type", "names no payment. Export the report with the columns payment_intent_id and charge_id");
    const charged = cells.text("chargedCurrency") ? cells.optionalAmount("chargedAmount") : undefined;
    const size = (charged ?? gross).replace("-", "");
    const currency = cells.currency(charged ? "chargedCurrency" : "currency");
    const converted = gross.startsWith("-") ? `-${size}` : size;
    const undoes = gross.startsWith("-") === (kind === "capture");
    return {
      line: cells.row.line,
      kind,
      externalId,
      alias: chargeId || undefined,
      partId: cells.id(kind === "capture" ? "id" : "partId"),
      stage: kind === "capture" ? undefined : undoes ? UNDONE_STAGE : DONE_STAGE,
      status: "paid",
      currency,
      amount: undoes ? `-${size}` : size,
      fee,
      feeCurrency: cells.currency("currency"),
      feeId: category === "charge" ? undefined : cells.id("id"),
      when: cells.date("date"),
      movements:
        currency === cells.currency("currency")
          ? undefined
          : movementsOf(cells, [
              [":from", "conversion", converted, currency],
              [":to", "conversion", negated(gross)],
            ]),
    };
  },
};
