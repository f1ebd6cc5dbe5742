// What a payout's `charge` means is not documented: a fee that was withheld, or the sum of its payments.
import { toMicros } from "@/db/micros";
import { magnitudeOf, spellAmount, sumOf } from "@/lib/kernel/money/amount";
import type { BalanceMovement } from "../contract/facts";
import { negated } from "../contract/layout";
import { fromMinorUnits, type Fields } from "../toolkit/fields";
import { DIGITS } from "./read";

/** The payout, and its charge as a fee where the payout's contents exceed it by just that. */
export function withCharge(movement: BalanceMovement, row: Fields): BalanceMovement[] {
  const stated = row.has("charge") && row.values.charge !== "" ? row.signedInteger("charge") : 0n;
  if (stated === 0n) return [movement];
  const amount = fromMinorUnits(magnitudeOf(stated), DIGITS);
  const { id, currency, at, asOf, payout } = movement;
  const items = payout?.items ?? [];
  const carried = sumOf(items.map((item) => toMicros(item.amount) - toMicros(item.fee ?? "0")));
  const withheld = carried - toMicros(movement.amount);
  if (items.length > 0 && withheld === 0n) return [movement];
  if (withheld !== toMicros(amount)) {
    const cause = `Payout ${payout?.id} states a charge of ${spellAmount(toMicros(amount), currency)}, which its contents do not bear out. It is not booked.`;
    return [{ ...movement, unclearCharge: { amount, cause } }];
  }
  const feeId = `${id}:charge`;
  return [
    { ...movement, payout: { ...payout, items: [...items, { id: feeId, kind: "fee", amount: negated(amount) }] } },
    { id: feeId, kind: "fee", amount, currency, at, asOf, chargeOf: id, memo: `Charge on payout ${payout?.id}` },
  ];
}
