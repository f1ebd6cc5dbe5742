import type { Sender, WireRequest } from "../contract/sender";
import { jsonRequest } from "../toolkit/composing";
import { anySuccess } from "../toolkit/replies";
import { secondsOf } from "../toolkit/times";
import { standardSignature } from "./signature";

const HEADER_NAMES = [
  { id: "webhook-id", timestamp: "webhook-timestamp", signature: "webhook-signature" },
  { id: "svix-id", timestamp: "svix-timestamp", signature: "svix-signature" },
];

/** Signs under whichever of the two names the request has an id, and with each secret while one is being rotated. */
export function signStandard({ headers, body }: WireRequest, secrets: string | string[], now: Date): WireRequest {
  // Adding to an object that was made by spreading is several times slower.
  const signed = Object.assign({}, headers);
  const timestamp = String(secondsOf(now));
  for (const names of HEADER_NAMES) {
    const id = headers[names.id];
    if (id === undefined) continue;
    const signatures = (Array.isArray(secrets) ? secrets : [secrets]).map(
      (secret) => `v1,${standardSignature(id, timestamp, body, secret)}`,
    );
    signed[names.timestamp] = timestamp;
    signed[names.signature] = signatures.join(" ");
  }
  return { headers: signed, body };
}

export const standardSender: Sender<unknown> = {
  sign: (request, secret, now, _, previous) => signStandard(request, previous ? [secret, previous] : secret, now),
  unmetRule: anySuccess,
  harmless: (seed, _, timestamp) =>
    jsonRequest({ type: "quittance.test", timestamp, data: {} }, { "webhook-id": `msg_${seed}` }),
};
