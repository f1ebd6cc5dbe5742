// What providers keep on their side, for reconciliation to compare with. Numbers are in hundredths.
import { secondsOf } from "./notification";
import { DISPUTE_FEE, type Plot } from "./plot";
import type { stripePayment } from "./stripe-objects";

export interface SimulatedTransaction {
  id: string;
  status: string;
  amount: string;
  currency?: string;
  commission?: string | null;
  externalReferenceId?: string | null;
  createdAt: string;
  paidAt?: string | null;
  refunds?: { id: string; status: string; amount: string; updatedAt?: string }[];
}

export type SimulatedObject = { id: string; object: string; created?: number } & Record<string, unknown>;

/** A row of a statement. One with no `id` is no payment's, as a payout is not. */
export interface SettlementRow {
  type: string;
  id?: string;
  partId: string;
  reference?: string;
  at: Date;
  currency: string;
  /** Negative when money leaves the balance. */
  gross: number;
  fee: number;
}

export interface OfficialRecords {
  /** For `paymenticApi`. */
  transactions?: SimulatedTransaction[];
  /** For `stripeApi`. */
  objects?: SimulatedObject[];
  /** For a statement. */
  settlements?: SettlementRow[];
}

export function stripeRecordsOf(
  payment: ReturnType<typeof stripePayment>,
  { ending, amount, fee, refunds, at }: Pick<Plot, "ending" | "amount" | "fee" | "refunds" | "at">,
): SimulatedObject[] {
  if (ending === "failed") {
    const declined = { last_payment_error: { code: "card_declined" }, latest_charge: null };
    return [payment.intent("requires_payment_method", declined)];
  }
  const madeAt = (step: number) => ({ created: secondsOf(at(step)) });
  const refunded = refunds.reduce((sum, refund) => sum + refund, 0);
  const disputed = ending.startsWith("dispute");
  const objects: SimulatedObject[] = [
    payment.intent(),
    payment.charge({ amount_refunded: refunded, refunded: refunded === amount, disputed }),
    payment.balanceTransaction("", amount, fee, { reporting_category: "charge", source: payment.chargeId }),
  ];
  for (const [index, size] of refunds.entries()) {
    const refund = payment.refund(String(index), size, "succeeded", madeAt(2 + index));
    const fields = { reporting_category: "refund", source: refund.id, ...madeAt(2 + index) };
    objects.push(refund, payment.balanceTransaction(String(index), -size, 0, fields));
  }
  if (!disputed) return objects;
  const won = ending === "dispute_won";
  const dispute = payment.dispute(won ? "won" : "lost", won ? 2 : 1, DISPUTE_FEE, madeAt(2));
  return [...objects, dispute, ...dispute.balance_transactions.map((move) => ({ ...move, source: dispute.id }))];
}
