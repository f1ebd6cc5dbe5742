import type { Sender, WireRequest } from "../contract/sender";
import { jsonRequest } from "../toolkit/composing";
import { anySuccess } from "../toolkit/replies";
import { secondsOf } from "../toolkit/times";
import { standardSignature } from "./signature";

/** Signs under whichever of the two names the request has an id, and with each secret while one is being rotated. */
export function signStandard({ headers, body }: WireRequest, secrets: string | string[], now: Date): WireRequest {
  const signed = { ...headers };
  const timestamp = String(secondsOf(now));
  for (const prefix of ["webhook", "svix"]) {
    const id = headers[`${prefix}-id`];
    if (id === undefined) continue;
    const signatures = [secrets].flat().map((secret) => `v1,${standardSignature(id, timestamp, body, secret)}`);
    signed[`${prefix}-timestamp`] = timestamp;
    signed[`${prefix}-signature`] = signatures.join(" ");
  }
  return { headers: signed, body };
}

export const standardSender: Sender<unknown> = {
  sign: (request, secret, now, _, previous) => signStandard(request, previous ? [secret, previous] : secret, now),
  unmetRule: anySuccess,
  harmless: (seed, _, timestamp) =>
    jsonRequest({ type: "quittance.test", timestamp, data: {} }, { "webhook-id": `msg_${seed}` }),
};
