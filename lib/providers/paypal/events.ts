import type { PaymentNews } from "../contract/facts";
import type { StoredNotification, Translation } from "../contract/provider";
import { statingRisk } from "../toolkit/at-risk";
import { Fields } from "../toolkit/fields";
import { readDispute } from "./dispute";
import { readOrder, readPayment } from "./payment";
import { readRefund, readReversal } from "./refund";
import { sizeOf } from "./values";

type Reader = (resource: Fields, sentAt: number) => PaymentNews;

const payment: Reader = (resource, sentAt) => readPayment(resource, { sentAt });

export const READERS = new Map<string, Reader>([
  ["CHECKOUT.ORDER.APPROVED", readOrder],
  ["CHECKOUT.ORDER.COMPLETED", readOrder],
  ["PAYMENT.CAPTURE.COMPLETED", payment],
  ["PAYMENT.CAPTURE.PENDING", payment],
  ["PAYMENT.CAPTURE.DECLINED", payment],
  ["PAYMENT.CAPTURE.DENIED", payment],
  ["PAYMENT.CAPTURE.REFUNDED", readRefund],
  ["PAYMENT.CAPTURE.REVERSED", readReversal],
  ["PAYMENT.REFUND.PENDING", readRefund],
  ["PAYMENT.REFUND.FAILED", readRefund],
  ["PAYMENT.SALE.COMPLETED", payment],
  ["PAYMENT.SALE.PENDING", payment],
  ["PAYMENT.SALE.DENIED", payment],
  ["PAYMENT.SALE.REFUNDED", readRefund],
  ["PAYMENT.SALE.REVERSED", readReversal],
  ["CUSTOMER.DISPUTE.CREATED", readDispute],
  ["CUSTOMER.DISPUTE.UPDATED", readDispute],
  ["CUSTOMER.DISPUTE.RESOLVED", readDispute],
]);

/** No event says whether it is a test. The webhook id, which is signed, differs between sandbox and live. */
export function translateEvent({ body, sentAt }: StoredNotification): Translation {
  const event = Fields.ofBody(body);
  const type = event.text("event_type");
  const read = READERS.get(type) ?? (type.startsWith("PAYMENT.REFUND.") ? readRefund : undefined);
  if (!read && type.startsWith("PAYMENT.AUTHORIZATION."))
    return { ignored: "An authorisation moves no money. Each of its captures is a payment." };
  if (!read) return { ignored: "This type of event moves no money of a payment." };
  const resource = event.object("resource");
  return statingRisk(
    () => ({ payment: read(resource, sentAt.getTime()) }),
    () => sizeOf(resource.optionalObject("dispute_amount") ?? resource.object("amount")),
  );
}
