import type { Subject } from "../sampling/subject";
import { bytesOf, randomHex, type Payload, type SimulatedNotification } from "../sampling/notification";
import { PRESETS } from "./presets";
import { configuredEvent } from "./samples";

type PresetName = keyof typeof PRESETS;

const SENT_AT = new Date("2026-03-02T10:00:00Z");

const presetEvent = (name: PresetName, payload: Payload) => configuredEvent(PRESETS[name].mapping, payload);

export const paddleEvent = (type: string, data: object, fields = {}) =>
  presetEvent("paddle", {
    event_id: `evt_${randomHex(20)}`,
    event_type: type,
    occurred_at: SENT_AT,
    notification_id: `ntf_${randomHex(20)}`,
    data,
    ...fields,
  });

export const paddleTransaction = (id: string, status: string, total: string, fee: string | null = null) => ({
  id,
  status,
  currency_code: "EUR",
  details: { totals: { grand_total: total, fee } },
});

export const paddleAdjustment = (id: string, action: string, status: string, total: string) => ({
  id: `adj_${action}`,
  transaction_id: id,
  action,
  status,
  currency_code: "EUR",
  totals: { total },
});

const xenditInvoice = (id: string, status: string) =>
  presetEvent("xendit", {
    id,
    external_id: "order-1",
    status,
    amount: 12.5,
    paid_amount: 12.5,
    currency: "EUR",
    updated: SENT_AT,
  });

const quittanceMessage = (type: string, id: string, revision: number, refunded: string) =>
  presetEvent("quittance", {
    type,
    timestamp: SENT_AT,
    data: {
      id,
      revision,
      mode: "live",
      status: "paid",
      currency: "EUR",
      amount: "12.50",
      received: "12.50",
      refunded,
      disputed: "0.00",
      fees: [],
    },
  });

/** A transaction's state, as Midtrans notifies it and as it answers for it. */
export const midtransState = (id: string, status: string, fields = {}) => ({
  transaction_id: id,
  order_id: `order-${id}`,
  transaction_status: status,
  status_code: status === "pending" ? "201" : "200",
  gross_amount: "12.50",
  currency: "EUR",
  payment_type: "credit_card",
  transaction_time: "2026-03-02 17:00:00",
  ...fields,
});

export function midtransEvent(state: object, answer = state): SimulatedNotification {
  const event = presetEvent("midtrans", { ...state, signature_key: "0".repeat(128) });
  return (secret, now) => ({ ...event(secret, now), answer: bytesOf(answer) });
}

const midtransRefunded = (id: string) =>
  midtransState(id, "partial_refund", {
    refund_amount: "2.50",
    refunds: [{ refund_chargeback_id: 1, refund_amount: "2.50", created_at: "2026-03-02 18:00:00" }],
  });

const preset = (name: PresetName) => ({
  provider: "configurable",
  settings: { preset: name },
  signed: (body: Payload) => presetEvent(name, body),
});

export const subjects: Record<string, Subject> = {
  paddle: {
    ...preset("paddle"),
    paid: (id) =>
      ["paid", "completed"].map((status) =>
        paddleEvent(`transaction.${status}`, paddleTransaction(id, status, "1250")),
      ),
    refunded: (id) => [paddleEvent("adjustment.updated", paddleAdjustment(id, "refund", "approved", "250"))],
  },
  midtrans: {
    provider: "configurable",
    settings: { preset: "midtrans" },
    signedOdd: ({ body }, spoil) => midtransEvent(spoil(JSON.parse(body.toString()) as object)),
    paid: (id) => ["settlement", "capture", "pending"].map((status) => midtransEvent(midtransState(id, status))),
    refunded: (id) => [midtransEvent(midtransRefunded(id))],
    records: (id) => [{ object: "midtrans.transaction", id, state: midtransRefunded(id) }],
  },
  xendit: {
    ...preset("xendit"),
    signsContent: false,
    paid: (id) => ["PAID", "SETTLED"].map((status) => xenditInvoice(id, status)),
  },
  quittance: {
    ...preset("quittance"),
    paid: (id) => [quittanceMessage("payment.paid", id, 1, "0.00")],
    refunded: (id) => [quittanceMessage("payment.refunded", id, 2, "2.50")],
  },
};
