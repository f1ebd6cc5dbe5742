import { bytesOf, JSON_HEADERS, randomHex, type Payload, type SimulatedNotification } from "../sampling/notification";
import type { SimulatedObject } from "../sampling/official";
import { classicCall } from "./classic";
import { signMollie } from "./sender";

export const SAMPLE_PROFILE = "pfl_sample0001";

export const money = (value: string, currency = "EUR") => ({ currency, value });

/** `fields` replace the object's own. The fake also reads `fee`, which Mollie shows only in its balance transactions. */
export function molliePayment(value: string, fields: object = {}, at = new Date()): SimulatedObject {
  const payment = {
    resource: "payment",
    id: `tr_${randomHex(10)}`,
    mode: "live",
    createdAt: at.toISOString(),
    amount: money(value),
    description: "An order in the sample shop",
    method: "ideal",
    metadata: null,
    status: "paid",
    profileId: SAMPLE_PROFILE,
    sequenceType: "oneoff",
    ...fields,
  };
  return { object: "payment", ...(payment.status === "paid" && { paidAt: at.toISOString() }), ...payment };
}

const PREFIXES = { refund: "re", chargeback: "chb", capture: "cpt" };

export const molliePart = (
  resource: keyof typeof PREFIXES,
  payment: SimulatedObject,
  value: string,
  fields: object = {},
  at = new Date(),
): SimulatedObject => ({
  object: resource,
  resource,
  id: `${PREFIXES[resource]}_${randomHex(10)}`,
  paymentId: payment.id,
  amount: money(value, (payment.amount as { currency: string }).currency),
  createdAt: at.toISOString(),
  ...fields,
});

/** As Mollie gives it, without what only the fake knows. */
export const shown = ({ object, fee, ...fields }: SimulatedObject) => fields;

function wholePayment(payment: SimulatedObject, parts: SimulatedObject[]): Buffer {
  const pages = Object.keys(PREFIXES).flatMap((resource) => {
    const items = parts.filter(({ object }) => object === resource).map(shown);
    return items.length > 0 ? [[`${resource}s`, [{ _embedded: { [`${resource}s`]: items } }]] as const] : [];
  });
  return bytesOf({ payment: shown(payment), ...Object.fromEntries(pages) });
}

/** The classic call, with the answer that fetching the payment gives as it stands now. */
export function mollieCall(payment: SimulatedObject, ...parts: SimulatedObject[]): SimulatedNotification {
  const request = { ...classicCall(payment.id), answer: wholePayment(payment, parts) };
  return () => request;
}

export function mollieSigned(payload: Payload): SimulatedNotification {
  const request = { headers: JSON_HEADERS, body: bytesOf(payload) };
  return (secret) => signMollie(request, secret);
}

/** A signed event. A `simple` one holds only its entity's id. */
export const mollieEvent = (type: string, entity: SimulatedObject, { simple = false, at = new Date() } = {}) =>
  mollieSigned({
    resource: "event",
    id: `event_${randomHex(21)}`,
    type,
    entityId: entity.id,
    createdAt: at.toISOString(),
    ...(!simple && { _embedded: { entity: shown(entity) } }),
  });
