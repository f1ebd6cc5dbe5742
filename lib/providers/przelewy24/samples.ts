import { randomInt } from "node:crypto";
import { bytesOf, randomHex, type SimulatedNotification } from "../sampling/notification";
import type { SimulatedObject } from "../sampling/official";
import type { JsonObject } from "../toolkit/json";
import { secondsOf } from "../toolkit/times";
import { signPrzelewy24, unsignedRequest } from "./sender";

export const SAMPLE_POS = "12345";

export type SampleTransaction = SimulatedObject & { sessionId: string; amount: number; currency: string };

/** As the fake keeps it: paid at `created` and not yet verified, unless `fields` say otherwise. Amounts are in grosze. */
export const przelewy24Transaction = (amount: number, fields: object = {}, at = new Date()): SampleTransaction => ({
  object: "transaction",
  id: String(randomInt(2 ** 32, 2 ** 40)),
  sessionId: `order/${randomHex(8)}`,
  amount,
  currency: "PLN",
  status: 1,
  created: at.getTime(),
  clientEmail: "anna.nowak@example.com",
  clientName: "Anna Nowak",
  ...fields,
});

/** Completed, in the API's numbering. */
export const przelewy24Refund = (
  of: SampleTransaction,
  amount: number,
  fields: object = {},
  at = new Date(),
): SimulatedObject => ({
  object: "refund",
  id: String(randomInt(2 ** 30)),
  orderId: of.id,
  sessionId: of.sessionId,
  requestId: randomHex(12),
  amount,
  currency: of.currency,
  status: 1,
  created: at.getTime(),
  ...fields,
});

export function przelewy24Signed(fields: JsonObject): SimulatedNotification {
  const request = unsignedRequest(fields);
  return (crc) => signPrzelewy24(request, crc);
}

/** With the answer that verifying it gives. `fields` replace those of the body. */
export function paymentNotification(transaction: SampleTransaction, fields: object = {}): SimulatedNotification {
  const { id: orderId, sessionId, amount, currency, clientEmail, clientName } = transaction;
  const account = { merchantId: SAMPLE_POS, posId: SAMPLE_POS };
  const paid = {
    sessionId,
    amount,
    originAmount: amount,
    currency,
    orderId,
    methodId: 154,
    statement: "p24-A12-B34-C56",
  };
  const signed = przelewy24Signed({ ...account, ...paid, ...fields });
  const answer = bytesOf({
    verify: { data: { status: "success" } },
    transaction: { data: { status: 2, clientEmail, clientName } },
  });
  return (crc) => ({ ...signed(crc), answer });
}

/** In a notification, status 0 is completed and 1 is rejected. */
export function refundNotification(refund: SimulatedObject, fields: object = {}): SimulatedNotification {
  const { id, orderId, sessionId, amount, currency, status, requestId, created = 0 } = refund;
  const signed = { orderId, sessionId, refundsUuid: `uuid-${id}`, merchantId: SAMPLE_POS, amount, currency };
  const timestamp = secondsOf(new Date(created));
  return przelewy24Signed({ ...signed, status: status === 1 ? 0 : 1, requestId, timestamp, ...fields });
}
