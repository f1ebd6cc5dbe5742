import { REFUND_EVENT, TRANSACTION_EVENT } from "./events";
import { signPaymentic } from "./sender";
import { bytesOf, JSON_HEADERS, randomHex, type Payload, type SimulatedNotification } from "../sampling/notification";

interface Envelope {
  /** The notification's id. */
  id?: string;
  /** The time that it states; the time of sending if absent. */
  at?: Date;
  version?: string;
}

const POINT_ID = "5a3c90de";

const grouped = (...lengths: number[]) => lengths.map(randomHex).join("-").toUpperCase();
export const newTransactionId = (): string => grouped(4, 3, 3, 4);
export const newRefundId = (): string => grouped(3, 3, 3);

export function paymenticEvent(
  event: string,
  payload: Payload,
  { id = `01${randomHex(24)}`, at, version = "1.2" }: Envelope = {},
): SimulatedNotification {
  const body = bytesOf(payload);
  return (secret, now = new Date()) => {
    const headers = {
      ...JSON_HEADERS,
      "user-agent": `Paymentic/${version}`,
      "x-paymentic-event": event,
      "x-paymentic-notification-id": id,
    };
    return signPaymentic({ headers, body }, secret, at ?? now);
  };
}

/** `fields` replace those of the body, such as `currency`, `commission` and `externalReferenceId`. */
export const paymenticTransaction = (
  transactionId: string,
  status: string,
  amount: string,
  fields: object = {},
  envelope?: Envelope,
): SimulatedNotification =>
  paymenticEvent(
    TRANSACTION_EVENT,
    {
      transactionId,
      pointId: POINT_ID,
      status,
      amount,
      currency: "PLN",
      commission: null,
      externalReferenceId: null,
      paymentMethod: "BLIK",
      paymentChannel: null,
      ...fields,
    },
    envelope,
  );

/** A new transaction that is paid. */
export const paymenticPaid = (amount = "10.00", fields?: object, envelope?: Envelope): SimulatedNotification =>
  paymenticTransaction(newTransactionId(), "PAID", amount, fields, envelope);

export const paymenticRefund = (
  transactionId: string,
  refundId: string,
  status: string,
  amount: string,
  envelope?: Envelope,
): SimulatedNotification =>
  paymenticEvent(
    REFUND_EVENT,
    { refundId, transactionId, pointId: POINT_ID, status, amount, externalReferenceId: null },
    envelope,
  );
