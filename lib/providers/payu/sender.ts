import type { PaymentStatus } from "@/db/schema/payments";
import type { Missed, Sender, WireRequest } from "../contract/sender";
import { inMinorUnits, jsonRequest } from "../toolkit/composing";
import { isObject } from "../toolkit/json";
import { isStatementId } from "./records";
import { payuSignature, SIGNATURE_HEADER } from "./signature";

const STATUS_WORDS: Partial<Record<PaymentStatus, string>> = {
  pending: "PENDING",
  authorized: "WAITING_FOR_CONFIRMATION",
  paid: "COMPLETED",
  canceled: "CANCELED",
};

/** PayU sends the signature under both names. */
export function signPayu({ headers, body }: WireRequest, secondKey: string): WireRequest {
  const signature = payuSignature(body, secondKey);
  return { headers: { ...headers, [SIGNATURE_HEADER]: signature, [`x-${SIGNATURE_HEADER}`]: signature }, body };
}

/** A statement does not give the order's id, so a payment that is known only from one cannot be announced. */
function compose({ payment, change, official: { record } }: Missed): WireRequest[] {
  if (isStatementId(payment.externalId)) return [];
  const ids = { orderId: payment.externalId, extOrderId: payment.reference ?? undefined };
  const [amount, currencyCode] = [String(inMinorUnits(change.amount, 2)), payment.currency];
  const time = new Date(change.at).toISOString();
  if (change.kind === "refund") {
    const status = change.moved ? "FINALIZED" : "CANCELED";
    const refund = { refundId: change.id, amount, currencyCode, status, statusDateTime: time, refundDate: time };
    return [jsonRequest({ ...ids, refund: { ...refund, reason: "refund" } })];
  }
  const status = change.kind === "status" ? STATUS_WORDS[change.status] : undefined;
  if (!status) return [];
  const stated = isObject(record) ? record : {};
  const order = { ...(isObject(stated.order) && stated.order), ...ids, currencyCode, totalAmount: amount, status };
  const localReceiptDateTime = status === "COMPLETED" ? time : undefined;
  return [jsonRequest({ order, localReceiptDateTime, properties: stated.properties })];
}

export const payuSender: Sender<unknown> = {
  sign: signPayu,
  unmetRule: ({ status }) => (status === 200 ? undefined : "200 acknowledges"),
  compose,
};
