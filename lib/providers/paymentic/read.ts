// Paymentic's records as facts. Notifications and the API's replies differ only in where the ids stand.
import type { RefundState } from "@/db/formats/words";
import type { PaymentStatus } from "@/db/schema/payments";
import { currencyDigits } from "@/lib/kernel/money/currencies";
import type { Fact, Reading } from "../contract/facts";
import { PROCESSING_FEE_ID } from "../toolkit/fees";
import type { Fields } from "../toolkit/fields";
import { transactionDetails } from "./particulars";

/** A refund names no currency, but every currency that Paymentic takes has two decimals. */
export const REFUND_DIGITS = 2;

export const TRANSACTION_STATUSES: Record<string, PaymentStatus> = {
  CREATED: "pending",
  PENDING: "pending",
  PAID: "paid",
  FAILED: "failed",
  EXPIRED: "expired",
  CANCELED: "canceled",
  CANCELLED: "canceled",
};

const REFUND_STAGES = { CREATED: 0, ACCEPTED: 1, PENDING: 2, DONE: 3, REJECTED: 4, CANCELLED: 4, CANCELED: 4 };
const REFUND_STATES: Record<keyof typeof REFUND_STAGES, RefundState> = {
  CREATED: "pending",
  ACCEPTED: "pending",
  PENDING: "pending",
  DONE: "succeeded",
  REJECTED: "failed",
  CANCELLED: "canceled",
  CANCELED: "canceled",
};

export interface Times {
  at: number;
  asOf?: number;
  createdAt?: number;
}

export function moneyOf(transaction: Fields) {
  const currency = transaction.currency();
  return { currency, amount: transaction.decimal("amount", currencyDigits(currency)) };
}

export function readTransaction(id: string, transaction: Fields, times: Times): Reading {
  const status = transaction.word("status", TRANSACTION_STATUSES);
  const { currency, amount } = moneyOf(transaction);
  const facts: Fact[] = [{ kind: "status", status, currency, amount, ...times }];
  const { at } = times;
  if (status === "paid" && transaction.has("commission")) {
    const fee = transaction.decimal("commission", currencyDigits(currency));
    facts.push({ kind: "fee", id: PROCESSING_FEE_ID, amount: fee, moved: true, stage: 0, at });
  }
  facts.push(...transactionDetails(transaction, at));
  return { payment: { id, facts } };
}

/** A refund's `externalReferenceId` may be its own, so it is not taken for the payment's reference. */
export function readRefund(transactionId: string, id: string, refund: Fields, at: number): Reading {
  const stage = refund.word("status", REFUND_STAGES);
  const status = refund.text("status");
  const amount = refund.decimal("amount", REFUND_DIGITS);
  const state = refund.word("status", REFUND_STATES);
  const facts: Fact[] = [{ kind: "refund", id, amount, moved: status === "DONE", stage, status, state, at }];
  return { payment: { id: transactionId, facts } };
}
