// A refund and a reversal have one shape, with an id of their own.
import type { RefundState } from "@/db/formats/words";
import type { Signed } from "../contract/entries";
import type { PartFact, PaymentNews } from "../contract/facts";
import { isZero, negated } from "../contract/layout";
import { InvalidData } from "../contract/provider";
import type { Fields } from "../toolkit/fields";
import { REFUND_STAGES } from "../toolkit/refunds";
import { statusOf } from "./payment";
import { sizeOf, timeOf } from "./values";

const STATES: Record<string, RefundState> = {
  PENDING: "pending",
  COMPLETED: "succeeded",
  FAILED: "failed",
  CANCELLED: "canceled",
};

const PAYMENT_LINK = /\/v[12]\/payments\/(?:captures?|sale)\/([^/?#]+)$/;

function paymentIdOf(refund: Fields): string {
  const linked = refund.objects("links").map((link) => PAYMENT_LINK.exec(link.optionalText("href") ?? "")?.[1]);
  const id = refund.optionalText("sale_id") ?? refund.optionalText("capture_id") ?? linked.find(Boolean);
  if (id) return id;
  throw new InvalidData("resource names no payment: it has no sale_id, no capture_id and no link to a capture.");
}

/** Under the refund's or the reversal's own id, as a row of PayPal's records has it too. */
function returnedFee(refund: Fields, { id, moved, stage, at }: PartFact): PartFact[] {
  const stated =
    refund.optionalObject("seller_payable_breakdown")?.optionalObject("paypal_fee") ??
    refund.optionalObject("refund_from_transaction_fee");
  const fee = stated ? sizeOf(stated) : { amount: "0", currency: undefined };
  // A failure need not repeat the breakdown, and still ends the fee's return.
  if (isZero(fee.amount) && stage !== REFUND_STAGES.failed) return [];
  return [{ kind: "fee", id, amount: negated(fee.amount), currency: fee.currency, moved, stage, at }];
}

export function refundFact(id: string, money: Signed, state: RefundState, at: number): PartFact {
  return { kind: "refund", id, ...money, moved: state === "succeeded", stage: REFUND_STAGES[state], state, at };
}

export function readRefund(refund: Fields, sentAt: number, paymentId?: string): PaymentNews {
  const { word, meaning: state } = statusOf(refund, STATES);
  const createdAt = timeOf(refund, "create_time");
  const at = timeOf(refund, "update_time") ?? createdAt ?? sentAt;
  const fact: PartFact = {
    ...refundFact(refund.text("id"), sizeOf(refund.object("amount")), state, at),
    status: word,
    reason: state === "failed" ? refund.optionalObject("status_details")?.optionalText("reason") : undefined,
    bankReference: refund.optionalText("acquirer_reference_number"),
    createdAt,
  };
  return { id: paymentId ?? paymentIdOf(refund), facts: [fact, ...returnedFee(refund, fact)] };
}

/** Reversals and outcomes say where a dispute's money is, the latest of them last. An open dispute does not. */
export const MONEY_STAGE = 1;

/** It names no case. The books join it to one that says `moneyApart`, so that the two are one loss. */
export function reversalFact(id: string, money: Signed, moved: boolean, at: number): PartFact {
  return { kind: "dispute", id, ...money, moved, stage: MONEY_STAGE, at };
}

export function readReversal(reversal: Fields, sentAt: number): PaymentNews {
  const { meaning: state } = statusOf(reversal, STATES);
  const at = timeOf(reversal, "update_time") ?? timeOf(reversal, "create_time") ?? sentAt;
  const fact = reversalFact(reversal.text("id"), sizeOf(reversal.object("amount")), state === "succeeded", at);
  return { id: paymentIdOf(reversal), facts: [fact, ...returnedFee(reversal, fact)] };
}
