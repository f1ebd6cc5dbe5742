import { bytesOf, JSON_HEADERS, randomHex, type Payload, type SimulatedNotification } from "../sampling/notification";
import type { SimulatedObject } from "../sampling/official";
import { signPayu } from "./sender";

export function payuSigned(payload: Payload): SimulatedNotification {
  const request = { headers: JSON_HEADERS, body: bytesOf(payload) };
  return (secondKey) => signPayu(request, secondKey);
}

export const newOrderId = (hex = randomHex): string => `${hex(16).toUpperCase()}GUEST000P01`;

interface Terms {
  id?: string;
  /** The id under which statements list it. */
  paymentId?: string;
  reference?: string;
  at?: Date;
  method?: string;
}

/** One order, as PayU notifies it and as its API gives it. Amounts are in hundredths. */
export function payuOrder(amount: number, currencyCode: string, terms: Terms = {}) {
  const { id: orderId = newOrderId(), paymentId = String(parseInt(randomHex(8), 16)), at = new Date() } = terms;
  const ids = { orderId, extOrderId: terms.reference };
  const order = (status: string) => ({
    ...ids,
    orderCreateDate: at,
    merchantPosId: "145227",
    description: "An order in the sample shop",
    currencyCode,
    totalAmount: String(amount),
    buyer: { email: "buyer@example.com", firstName: "Sample", lastName: "Buyer" },
    payMethod: { type: terms.method ?? "PBL" },
    status,
  });
  const propertiesAt = (status: string) => (status === "COMPLETED" ? [{ name: "PAYMENT_ID", value: paymentId }] : []);
  const refund = (refundId: string, size: number, status: string) => ({
    refundId,
    amount: String(size),
    currencyCode,
    status,
  });

  return {
    id: orderId,
    paymentId,
    notification: (status: string, paidAt = at): SimulatedNotification =>
      payuSigned({
        order: order(status),
        localReceiptDateTime: status === "COMPLETED" ? paidAt : undefined,
        properties: propertiesAt(status),
      }),

    /** `fields` replace those of the refund. */
    refundNotification: (
      refundId: string,
      size: number,
      status = "FINALIZED",
      when = at,
      fields = {},
    ): SimulatedNotification =>
      payuSigned({
        ...ids,
        refund: {
          ...refund(refundId, size, status),
          statusDateTime: when,
          reason: "refund",
          refundDate: when,
          ...fields,
        },
      }),

    record: (status: string): SimulatedObject => ({
      object: "payu.order",
      id: orderId,
      order: order(status),
      properties: propertiesAt(status),
    }),

    refundRecord: (refundId: string, size: number, status = "FINALIZED", when = at): SimulatedObject => ({
      object: "payu.refund",
      id: refundId,
      orderId,
      refund: { ...refund(refundId, size, status), creationDateTime: when, statusDatetime: when },
    }),
  };
}
