import { toDecimal, toMicros } from "@/db/micros";
import { currencyDigits } from "@/lib/kernel/money/currencies";
import { StatementCells, type Field, type Layout } from "@/lib/providers/contract/layout";

const unsigned = (amount: string) => (amount.startsWith("-") ? amount.slice(1) : amount);

function inMajorUnits(cells: StatementCells, field: Field, amount: string, currency: string): string {
  if (cells.answers.unit !== "minor") return amount;
  if (/\.\d*[1-9]/.test(amount))
    cells.fail(field, "has decimals, but amounts were said to be in minor units", "columns");
  return toDecimal(toMicros(amount) / 10n ** BigInt(currencyDigits(currency)));
}

/** Files write refunds and fees with either sign. */
function deduction(cells: StatementCells, field: Field, currency: string): string | undefined {
  const amount = cells.optionalAmount(field);
  return amount && inMajorUnits(cells, field, unsigned(amount), currency);
}

/** One row for each payment, and perhaps a negative one for each refund. A person's mapping reads rows this way too. */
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
  },
  required: ["id", "amount", "currency", "status", "date"],

  cannotCheck: (has) => [
    ...(has("refunded") ? [] : ["Refunds that the file does not list: it has no column of refunded amounts."]),
    ...(has("fee") ? [] : ["Fees: the file has no column for them."]),
    "Disputes: this layout does not state them.",
  ],

  read(cells) {
    const externalId = cells.id("id");
    const currency = cells.currency("currency");
    const signed = inMajorUnits(cells, "amount", cells.amount("amount"), currency);
    const amount = unsigned(signed);
    const status = cells.has("status") ? cells.status("status") : "paid";
    const isRefund = signed !== amount;
    const feeCurrency = cells.text("feeCurrency") ? cells.currency("feeCurrency") : currency;
    const fee = isRefund ? undefined : deduction(cells, "fee", feeCurrency);
    // In a column of refunded amounts, an empty cell means none.
    const refunded = cells.has("refunded") ? (deduction(cells, "refunded", currency) ?? "0") : undefined;
    return {
      line: cells.row.line,
      kind: isRefund ? "refund" : "payment",
      externalId,
      status: status === "refunded" ? "paid" : status,
      currency,
      amount,
      refunded: refunded ?? (status === "refunded" && !isRefund ? amount : undefined),
      fee,
      feeCurrency: fee && feeCurrency,
      reference: cells.optionalId("reference") || undefined,
      when: cells.date("date"),
    };
  },
};
