// PayPal's ways of writing money and times.
import { currencyDigits } from "@/lib/kernel/money/currencies";
import type { Signed } from "../contract/entries";
import type { Fields } from "../toolkit/fields";
import { fromIso } from "../toolkit/times";

/** The second API writes `value` and `currency_code`; the first has `total` or `value`, and `currency`. */
function namesIn(money: Fields): { amount: string; currency: string } {
  return {
    amount: money.has("total") ? "total" : "value",
    currency: money.has("currency") ? "currency" : "currency_code",
  };
}

export function moneyOf(money: Fields): Signed {
  const names = namesIn(money);
  const currency = money.currency(names.currency);
  return { currency, amount: money.decimal(names.amount, currencyDigits(currency)) };
}

export function signedMoneyOf(money: Fields): Signed {
  const names = namesIn(money);
  const currency = money.currency(names.currency);
  return { currency, amount: money.signedDecimal(names.amount, currencyDigits(currency)) };
}

/** Refunds, reversals and their fees come with either sign. */
export function sizeOf(money: Fields): Signed {
  const { currency, amount } = signedMoneyOf(money);
  return { currency, amount: amount.replace("-", "") };
}

/** A time that states no zone is read as UTC, which for a deadline is earlier than PayPal's own Pacific time. */
export function timeOf(record: Fields, name: string): number | undefined {
  const text = record.optionalText(name);
  return text === undefined ? undefined : (fromIso(text) ?? fromIso(`${text}Z`))?.getTime();
}
