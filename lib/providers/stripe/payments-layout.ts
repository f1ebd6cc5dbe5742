import type { PaymentStatus } from "@/db/schema/payments";
import { sumOfCells, type Layout, type StatementCells } from "../contract/layout";

/** A spreadsheet translates true and false into its own language. */
const FALSE = /^(false|0|no|fałsz|falsch|faux|falso|onwaar)$/i;

/** Stripe's exports of these have much the same headers. */
const NO_PAYMENT_ID = /^(?:po|tr|tu|re|pyr|dp|du|txn|fee|in|sub|cus)_/;

function statusOf(cells: StatementCells): PaymentStatus {
  const status = cells.status("status");
  const uncaptured = FALSE.test(cells.text("captured"));
  if (status === "refunded") return uncaptured ? "canceled" : "paid";
  return status === "paid" && uncaptured ? "authorized" : status;
}

/** The Dashboard's export of payments, in its forms of 2021 and 2024. It has a row for each charge. */
export const stripePaymentsLayout: Layout = {
  title: "Stripe payments export",
  yieldsToPlain: true,
  inUtc: true,
  headers: {
    id: ["id"],
    intentId: ["PaymentIntent ID"],
    date: ["Created date (UTC)", "Created (UTC)", "created"],
    amount: ["Amount"],
    refunded: ["Amount Refunded"],
    currency: ["Currency"],
    status: ["Status"],
    captured: ["Captured"],
    fee: ["Fee"],
    feeTax: ["Taxes On Fee", "tax"],
    feeCurrency: ["Converted Currency"],
    mode: ["Mode"],
    email: ["Customer Email"],
    customerName: ["Card Name"],
    customerId: ["Customer ID"],
    method: ["Payment Source Type"],
    brand: ["Card Brand"],
    last4: ["Card Last4"],
    failure: ["Seller Message"],
  },
  required: ["id", "date", "amount", "currency", "status"],
  listsAuthorized: true,

  cannotCheck: (has) => [
    ...(has("refunded") ? [] : ["Refunds: the export lacks the column Amount Refunded."]),
    ...(has("fee") && has("feeCurrency") ? [] : ["Fees: the export lacks the column Fee or Converted Currency."]),
    "Disputes, payouts and account fees: they are in the itemized balance report.",
  ],

  totalOf: (cells) => cells.optionalAmount("amount"),

  read(cells, { mode }) {
    const stated = cells.text("mode").toLowerCase();
    if (stated && stated !== mode) cells.fail("mode", `does not belong in a ${mode} source`);
    const chargeId = cells.optionalId("id");
    if (NO_PAYMENT_ID.test(chargeId))
      cells.fail("id", "is not a payment's id. Upload the export of payments or of the balance");
    const status = statusOf(cells);
    const amount = cells.amount("amount");
    const externalId = cells.optionalId("intentId") || (status === "paid" ? cells.id("id") : chargeId);
    if (!externalId)
      return cells.aside("An abandoned payment, which has no id", { amount, currency: cells.currency("currency") });
    // The balance is charged the fee and the tax on it, and the API states them as one sum.
    const fee = status === "paid" && cells.text("feeCurrency") ? sumOfCells(cells, ["fee", "feeTax"]) : undefined;
    const refunded = cells.optionalAmount("refunded") ?? (cells.status("status") === "refunded" ? amount : undefined);
    return {
      line: cells.row.line,
      kind: "payment",
      externalId,
      alias: chargeId || undefined,
      status,
      currency: cells.currency("currency"),
      amount,
      refunded: status === "paid" ? refunded : undefined,
      fee,
      feeCurrency: fee && cells.currency("feeCurrency"),
      payer: cells.payer(status === "failed"),
      when: cells.date("date"),
    };
  },
};
