import type { PaymentStatus } from "@/db/schema/payments";
import type { Missed, Sender, WireRequest } from "../contract/sender";
import { jsonRequest, withDigits } from "../toolkit/composing";
import { isObject, textOf } from "../toolkit/json";
import { onlyOkOrAccepted } from "../toolkit/replies";
import { REFUND_EVENT, TRANSACTION_EVENT } from "./events";
import { REFUND_DIGITS } from "./read";
import { paymenticSignature, USUAL_VERSION } from "./signature";

const ULID_CHARS = 26;
const STATUS_WORDS: Partial<Record<PaymentStatus, string>> = {
  pending: "PENDING",
  paid: "PAID",
  failed: "FAILED",
  expired: "EXPIRED",
  canceled: "CANCELED",
};

export function signPaymentic({ headers, body }: WireRequest, secret: string, now: Date): WireRequest {
  const timed = { ...headers, "x-paymentic-time": `${now.toISOString().slice(0, 19)}+00:00` };
  return { headers: { ...timed, "x-paymentic-signature": paymenticSignature(timed, body, secret) }, body };
}

function compose({ seed, pointId, payment, change, official: { record } }: Missed): WireRequest[] {
  const stated = (name: string) => (isObject(record) ? textOf(record[name]) : undefined) ?? null;
  const event = (type: string, payload: object) =>
    jsonRequest(payload, {
      "user-agent": `Paymentic/${USUAL_VERSION}`,
      "x-paymentic-event": type,
      "x-paymentic-notification-id": `01${seed}`.slice(0, ULID_CHARS),
    });
  const transaction = { transactionId: payment.externalId, pointId };
  const amount = withDigits(change.amount, REFUND_DIGITS);
  if (change.kind === "refund") {
    const status = stated("status") ?? (change.moved ? "DONE" : "REJECTED");
    const externalReferenceId = stated("externalReferenceId");
    return [event(REFUND_EVENT, { refundId: change.id, ...transaction, status, amount, externalReferenceId })];
  }
  const status = change.kind === "status" ? STATUS_WORDS[change.status] : undefined;
  if (!status) return [];
  return [
    event(TRANSACTION_EVENT, {
      ...transaction,
      status,
      amount,
      currency: payment.currency,
      commission: stated("commission"),
      externalReferenceId: payment.reference,
      paymentMethod: stated("paymentMethod"),
      paymentChannel: stated("paymentChannel"),
    }),
  ];
}

export const paymenticSender: Sender<unknown> = { sign: signPaymentic, unmetRule: onlyOkOrAccepted, compose };
