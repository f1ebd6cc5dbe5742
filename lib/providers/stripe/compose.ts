// Events around the objects of a pulled record. A statement's row holds no object, so nothing is made from one.
import type { Mode } from "@/db/columns";
import type { PaymentStatus } from "@/db/schema/payments";
import type { Missed, WireRequest } from "../contract/sender";
import { jsonRequest } from "../toolkit/composing";
import { isObject, type JsonObject } from "../toolkit/json";
import { secondsOf } from "../toolkit/times";

export const STRIPE_HEADERS = {
  "content-type": "application/json; charset=utf-8",
  "user-agent": "Stripe/1.0 (+https://stripe.com/docs/webhooks)",
};

const STATUS_EVENTS: Record<PaymentStatus, { charge?: string; intent?: string }> = {
  pending: {},
  authorized: { charge: "charge.succeeded", intent: "payment_intent.amount_capturable_updated" },
  paid: { charge: "charge.succeeded", intent: "payment_intent.succeeded" },
  failed: { charge: "charge.failed", intent: "payment_intent.payment_failed" },
  canceled: { intent: "payment_intent.canceled" },
  expired: { charge: "charge.expired", intent: "payment_intent.canceled" },
};

const EXPANDABLE = ["balance_transaction", "failure_balance_transaction", "latest_charge"];

/** An event holds ids where a pull had objects. */
function collapsed(object: JsonObject): JsonObject {
  const ids = EXPANDABLE.flatMap((name) => (isObject(object[name]) ? [[name, object[name].id] as const] : []));
  return { ...object, ...Object.fromEntries(ids) };
}

const withId = (list: unknown, id: string): JsonObject | undefined =>
  Array.isArray(list) ? list.filter(isObject).find((object) => object.id === id) : undefined;

function eventsOf({ change, official: { type, record } }: Missed): [type: string | undefined, object: unknown][] {
  if (!isObject(record)) return [];
  const objects = type === "record.payment_intent" ? { payment_intent: record } : record;
  if (change.kind === "status") {
    const { charge, intent } = STATUS_EVENTS[change.status];
    return [
      [charge, objects.charge],
      [intent, objects.payment_intent],
    ];
  }
  if (change.kind === "refund") {
    const refund = withId(objects.refunds, change.id);
    if (!change.moved) return [["refund.failed", refund?.status === "failed" && refund]];
    return [
      ["refund.created", refund],
      ["charge.refunded", refund && objects.charge],
    ];
  }
  const dispute = withId(objects.disputes, change.id);
  const isClosed = ["won", "lost", "warning_closed"].includes(String(dispute?.status));
  return [[isClosed ? "charge.dispute.closed" : "charge.dispute.created", dispute]];
}

export function eventRequest(given: { id: string; type: string; mode: Mode; at: Date; object: object }): WireRequest {
  const event = {
    id: `evt_${given.id}`,
    object: "event",
    api_version: null,
    created: secondsOf(given.at),
    data: { object: given.object },
    livemode: given.mode === "live",
    pending_webhooks: 1,
    request: { id: null, idempotency_key: null },
    type: given.type,
  };
  return jsonRequest(event, STRIPE_HEADERS, 2);
}

export function composeEvents(missed: Missed): WireRequest[] {
  const { seed, mode, change } = missed;
  return eventsOf(missed).flatMap(([type, object], index) => {
    if (!type || !isObject(object)) return [];
    const id = `${seed.slice(0, 23)}${index}`;
    return eventRequest({ id, type, mode, at: new Date(change.at), object: collapsed(object) });
  });
}
