import { signStripe } from "./sender";
import {
  bytesOf,
  JSON_HEADERS,
  onFirstSend,
  randomHex,
  type Payload,
  type SimulatedNotification,
} from "../sampling/notification";
import { secondsOf } from "../toolkit/times";

export const BEFORE_BASIL = "2025-02-24.acacia";

export interface StripeEnvelope {
  id?: string;
  /** The event's `created`; the time of its first sending if absent. */
  at?: Date;
  version?: string;
  livemode?: boolean;
  account?: string;
  previous?: object;
}

export function stripeSigned(payload: Payload): SimulatedNotification {
  const body = bytesOf(payload);
  return (secret, now = new Date()) => signStripe({ headers: JSON_HEADERS, body }, secret, now);
}

export function stripeEventBody(type: string, object: object, envelope: StripeEnvelope = {}) {
  const { id = `evt_${randomHex(24)}`, at = new Date(), version = "2025-10-29.clover", livemode = true } = envelope;
  const created = secondsOf(at);
  return {
    id,
    object: "event",
    account: envelope.account,
    api_version: version,
    created,
    data: { object: { created, ...object, livemode }, previous_attributes: envelope.previous },
    livemode,
    pending_webhooks: 1,
    request: { id: `req_${id.slice(-14)}`, idempotency_key: null },
    type,
  };
}

/** An event whose JSON is indented, as Stripe sends it. */
export const stripeEvent = (type: string, object: object, envelope: StripeEnvelope = {}): SimulatedNotification =>
  onFirstSend((now) => stripeSigned(JSON.stringify(stripeEventBody(type, object, { at: now, ...envelope }), null, 2)));
