// A row that belongs to no payment, read alike from the search and from a download, so that it is booked once.
import { excerpt } from "@/lib/kernel/text";
import type { Signed } from "../contract/entries";
import type { BalanceMovement } from "../contract/facts";
import { isZero, negated } from "../contract/layout";

/** Amounts have PayPal's signs: positive into the balance. */
export interface BalanceRow {
  id: string;
  /** The row that it continues. */
  referenceId: string | undefined;
  gross: Signed;
  fee: string;
  /** That of `gross` if absent. */
  feeCurrency?: string;
  outcome: "completed" | "pending" | "denied";
  at: number;
  memo: string;
}

export const isDebit = ({ amount }: Signed): boolean => amount.startsWith("-");

const PAYOUT_STATUSES = { completed: "paid", pending: "in_transit", denied: "failed" } as const;

/** A withdrawal that fails keeps its row, and another brings the money back. */
function payoutOf({ gross, outcome, referenceId }: BalanceRow): BalanceMovement["payout"] {
  if (isDebit(gross)) return { status: PAYOUT_STATUSES[outcome] };
  return { id: referenceId, returned: true, status: "failed" };
}

export function movementsOf(kind: BalanceMovement["kind"], row: BalanceRow): BalanceMovement[] {
  const { gross, fee, feeCurrency: currency = gross.currency, at } = row;
  // The two sides of a conversion, or a hold and its release, may share PayPal's id.
  const id = isDebit(gross) ? row.id : `${row.id}:in`;
  const common = { currency: gross.currency, at, memo: excerpt(row.memo, 200) };
  const own: BalanceMovement = { id, kind, amount: negated(gross.amount), ...common };
  if (kind === "payout") own.payout = payoutOf(row);
  return isZero(fee) ? [own] : [own, { id: `${id}:fee`, kind: "fee", amount: negated(fee), ...common, currency }];
}
