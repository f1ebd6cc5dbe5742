import type { Entry, PaymentEntry } from "@/lib/providers/contract/entries";
import { unsigned, type Layout, type StatementCells } from "@/lib/providers/contract/layout";
import { amountIn, feeCurrencyOf, grossOf, optionalGross } from "./mapped-cells";

export const NOT_MOVED = "Money that did not move, by its status";

export function hasMoved(cells: StatementCells): boolean {
  const status = cells.has("status") ? cells.status("status") : "paid";
  return status === "paid" || status === "refunded";
}

/** `refundsApart` is for a file whose refunds have rows of their own, so that a status of refunded counts none. */
export function readPayment(
  cells: StatementCells,
  amount: string,
  currency: string,
  refundsApart = false,
): PaymentEntry {
  const externalId = cells.id("id");
  const status = cells.has("status") ? cells.status("status") : "paid";
  const feeCurrency = feeCurrencyOf(cells, currency);
  // Files write refunds and fees with either sign. In a column of refunded amounts, an empty cell means none.
  const fee = amountIn(cells, "fee", feeCurrency);
  const refunded = cells.has("refunded") ? unsigned(amountIn(cells, "refunded", currency) ?? "0") : undefined;
  return {
    line: cells.row.line,
    kind: "payment",
    externalId,
    status: status === "refunded" ? "paid" : status,
    currency,
    amount,
    refunded: refunded ?? (status === "refunded" && !refundsApart ? amount : undefined),
    fee: fee && unsigned(fee),
    feeCurrency: fee && feeCurrency,
    reference: cells.optionalId("reference") || undefined,
    payer: cells.payer(false),
    when: cells.when(),
  };
}

/** A row that names its payment has an id of its own. */
export function readPart(
  cells: StatementCells,
  kind: "refund" | "dispute",
  amount: string,
  currency: string,
): PaymentEntry {
  const parentId = cells.optionalId("parentId");
  const id = parentId ? cells.optionalId("id") : cells.id("id");
  return {
    line: cells.row.line,
    kind,
    externalId: parentId || id,
    partId: parentId && id && id !== parentId ? id : undefined,
    status: "paid",
    currency,
    amount,
    reference: cells.optionalId("reference") || undefined,
    when: cells.when(),
  };
}

/** One row for each payment, and perhaps a negative one for each refund. So is a mapping without a column of types. */
export const plainLayout: Layout = {
  title: "List of payments",
  headers: {
    id: ["id"],
    amount: ["amount"],
    currency: ["currency"],
    status: ["status"],
    date: ["date", "date (UTC)"],
    refunded: ["refunded", "amount refunded", "refunded amount"],
    fee: ["fee", "commission"],
    feeCurrency: ["fee currency"],
    reference: ["reference"],
    email: ["email", "customer email"],
    customerName: ["customer name"],
  },
  required: ["id", "amount", "currency", "status", "date"],

  cannotCheck: (has) => [
    ...(has("refunded") ? [] : ["Refunds that the file does not list: it has no column of refunded amounts."]),
    ...(has("fee") ? [] : ["Fees: the file has no column for them."]),
    "Disputes: this layout does not state them.",
  ],

  hasOwnPartIds: true,
  totalOf: (cells) => optionalGross(cells, cells.statedCurrency()),

  read(cells): Entry {
    const currency = cells.currency("currency");
    const amount = grossOf(cells, currency);
    if (!amount.startsWith("-")) return readPayment(cells, amount, currency);
    const refund = readPart(cells, "refund", unsigned(amount), currency);
    return hasMoved(cells) ? refund : cells.aside(NOT_MOVED, { amount, currency });
  },
};
