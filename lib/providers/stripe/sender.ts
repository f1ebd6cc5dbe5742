import type { Sender, WireRequest } from "../contract/sender";
import { isObject, parseJson } from "../toolkit/json";
import { anySuccess } from "../toolkit/replies";
import { secondsOf } from "../toolkit/times";
import { composeEvents, eventRequest } from "./compose";
import { stripeArchive } from "./event-list";
import { stripeSignature } from "./signature";

export function signStripe({ headers, body }: WireRequest, secrets: string | string[], now: Date): WireRequest {
  const timestamp = String(secondsOf(now));
  const signatures = [secrets].flat().map((secret) => `v1=${stripeSignature(timestamp, body, secret)}`);
  return { headers: { ...headers, "stripe-signature": [`t=${timestamp}`, ...signatures].join() }, body };
}

export const stripeSender: Sender<unknown> = {
  sign: (request, secret, now, _, previous) => signStripe(request, previous ? [secret, previous] : secret, now),
  unmetRule: anySuccess,
  compose: composeEvents,
  archive: stripeArchive,
  harmless: (seed, mode, at) => eventRequest({ id: seed, type: "quittance.test", mode, at, object: { id: seed } }),
  modeOf(body) {
    const event = parseJson(body);
    if (!isObject(event) || typeof event.livemode !== "boolean") return undefined;
    return event.livemode ? "live" : "test";
  },
};
