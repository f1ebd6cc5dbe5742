import type { Missed, Sender, WireRequest } from "../contract/sender";
import { inMinorUnits } from "../toolkit/composing";
import { isObject, textOf, type JsonObject } from "../toolkit/json";
import { anySuccess } from "../toolkit/replies";
import { secondsOf } from "../toolkit/times";
import { DIGITS } from "./read";
import { compactJson, fieldsIn, kindOf, signOf } from "./signature";

/** In a JSON string every quote has a backslash before it, so this finds only the member itself. */
const SIGN = /(?<!\\)("sign"\s*:\s*")[^"]*/;

export const unsignedRequest = (fields: JsonObject): WireRequest => ({
  headers: { "content-type": "application/json" },
  body: Buffer.from(compactJson({ ...fields, sign: "" })),
});

export function signPrzelewy24({ headers, body }: WireRequest, crc: string): WireRequest {
  const fields = fieldsIn(body);
  if (!fields) return { headers, body };
  const sign = signOf(kindOf(fields), fields, crc);
  return { headers, body: sign === fields.sign ? body : Buffer.from(body.toString().replace(SIGN, `$1${sign}`)) };
}

/** A handler finds its order by the session, and verifies with what it is sent. */
function compose({ seed, pointId, payment, change, official: { record } }: Missed): WireRequest[] {
  const { externalId: orderId, reference: sessionId, currency } = payment;
  if (!sessionId || !pointId || !/^\d+$/.test(orderId)) return [];
  const stated = (name: string) => (isObject(record) ? textOf(record[name]) : undefined);
  const amount = String(inMinorUnits(change.amount, DIGITS));
  if (change.kind === "refund" && change.state !== "pending") {
    const unsigned = { requestId: stated("requestId") ?? "", timestamp: secondsOf(new Date(change.at)) };
    const status = change.moved ? 0 : 1;
    return [
      unsignedRequest({
        orderId,
        sessionId,
        refundsUuid: seed,
        merchantId: pointId,
        amount,
        currency,
        status,
        ...unsigned,
      }),
    ];
  }
  if (change.kind !== "status" || (change.status !== "authorized" && change.status !== "paid")) return [];
  const paid = { sessionId, amount, originAmount: amount, currency, orderId };
  const how = { methodId: stated("paymentMethod") ?? 0, statement: stated("statement") ?? "" };
  return [unsignedRequest({ merchantId: pointId, posId: pointId, ...paid, ...how })];
}

/** Przelewy24 takes no reply as an acknowledgement. It repeats a notification until the payment is verified. */
export const przelewy24Sender: Sender<unknown> = { sign: signPrzelewy24, unmetRule: anySuccess, compose };
