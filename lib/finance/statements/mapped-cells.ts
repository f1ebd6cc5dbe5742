// The amounts of a plain or mapped row, in major units.
import { toDecimal, toMicros } from "@/db/micros";
import { currencyDigits } from "@/lib/kernel/money/currencies";
import { unsigned, type Field, type StatementCells } from "@/lib/providers/contract/layout";

export function amountIn(cells: StatementCells, field: Field, currency: string | undefined): string | undefined {
  const amount = cells.optionalAmount(field, currency);
  if (amount === undefined || cells.answers.unit !== "minor") return amount;
  if (/\.\d*[1-9]/.test(amount))
    cells.fail(field, "has decimals, but amounts were said to be in minor units", "columns");
  return toDecimal(toMicros(amount) / 10n ** BigInt(currencyDigits(currency ?? "")));
}

/** The one amount, or the credit less the debit. Files write a debit with either sign. */
export function optionalGross(cells: StatementCells, currency: string | undefined): string | undefined {
  if (cells.has("amount")) return amountIn(cells, "amount", currency);
  const [credit, debit] = [amountIn(cells, "credit", currency), amountIn(cells, "debit", currency)];
  return debit === undefined ? credit : toDecimal(toMicros(credit ?? "0") - toMicros(unsigned(debit)));
}

export const grossOf = (cells: StatementCells, currency: string): string =>
  optionalGross(cells, currency) ?? cells.fail(cells.has("amount") ? "amount" : "credit", "needs an amount");

export const feeCurrencyOf = (cells: StatementCells, currency: string): string =>
  cells.text("feeCurrency") ? cells.currency("feeCurrency") : currency;
