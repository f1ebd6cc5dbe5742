import type { Missed, Sender, WireRequest } from "../contract/sender";
import { jsonRequest } from "../toolkit/composing";
import { classicCall, isClassic } from "./classic";
import { SIGNATURE_HEADER, signatureOf } from "./events";
import type { MollieSettings } from "./settings";

export function signMollie(request: WireRequest, secret: string): WireRequest {
  const { headers, body } = request;
  if (isClassic(body)) return request;
  return { headers: { ...headers, [SIGNATURE_HEADER]: `sha256=${signatureOf(body, secret)}` }, body };
}

function eventTypeOf({ change }: Missed): string {
  if (change.kind === "status") return `payment.${change.status}`;
  if (change.kind === "dispute") return change.moved ? "chargeback.received" : "chargeback.reversed";
  const ends = change.kind === "refund" ? ["failed", "refunded"] : ["failed", "succeeded"];
  return `${change.kind}.${change.status ?? ends[Number(change.moved)]}`;
}

/** Either form only names what changed, and the handler then fetches it from Mollie itself. */
function compose(missed: Missed, { signedOnly }: MollieSettings): WireRequest[] {
  const { seed, payment, change } = missed;
  if (!signedOnly) return [classicCall(payment.externalId)];
  const entityId = change.kind === "status" ? payment.externalId : change.id;
  const createdAt = new Date(change.at).toISOString();
  return [
    jsonRequest({
      resource: "event",
      id: `event_${seed.slice(0, 21)}`,
      type: eventTypeOf(missed),
      entityId,
      createdAt,
    }),
  ];
}

export const mollieSender: Sender<MollieSettings> = {
  sign: signMollie,
  unmetRule: ({ status }) => (status === 200 ? undefined : "200 acknowledges"),
  compose,
  everyCallIsNews: true,
};
