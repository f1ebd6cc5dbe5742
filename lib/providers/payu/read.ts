// PayU's orders and refunds as facts. Notifications and the API's replies share their shapes.
import type { RefundState } from "@/db/formats/words";
import type { PaymentStatus } from "@/db/schema/payments";
import type { Fact, PartFact, PaymentNews, StatusFact } from "../contract/facts";
import { detailFacts } from "../toolkit/details";
import { fromMinorUnits, type Fields } from "../toolkit/fields";
import { REFUND_STAGES } from "../toolkit/refunds";
import { fromIso } from "../toolkit/times";

/** PayU's SDK also has REJECTED. Nothing says what became of its money, so it is left to a person. */
const ORDER_STATUSES: Record<string, PaymentStatus> = {
  NEW: "pending",
  PENDING: "pending",
  WAITING_FOR_CONFIRMATION: "authorized",
  COMPLETED: "paid",
  CANCELED: "canceled",
};

/** PayU cancels a refund that it cannot make. The merchant has no way to. */
const REFUND_STATES: Record<string, RefundState> = { PENDING: "pending", FINALIZED: "succeeded", CANCELED: "failed" };

const METHODS = new Map([
  ["PBL", "bank_transfer"],
  ["CARD_TOKEN", "card"],
]);

/** Every currency is in hundredths, even one that has no such coin. */
const amountOf = (record: Fields, name: string): string => fromMinorUnits(record.integer(name), 2);

export const timeOf = (record: Fields, ...names: string[]): number | undefined =>
  names.map((name) => fromIso(record.values[name])?.getTime()).find((time) => time !== undefined);

/** A refund's id is a number, which PayU writes as one or as text. */
export function idOf(record: Fields, name: string): string {
  return typeof record.values[name] === "number" ? String(record.integer(name)) : record.text(name);
}

export const orderMoney = (order: Fields) => ({
  currency: order.currency("currencyCode"),
  amount: amountOf(order, "totalAmount"),
});

/** The id under which PayU's statements list the order. */
function statementIdsIn(envelope: Fields): string[] {
  const properties = envelope.objects("properties").filter(({ values }) => values.name === "PAYMENT_ID");
  return properties.flatMap((property) => (property.values.value ? idOf(property, "value") : []));
}

/** `envelope` is the notification or the reply that holds the order. */
export function readOrder(order: Fields, envelope: Fields, times: { at: number; asOf?: number }): PaymentNews {
  const status = order.word("status", ORDER_STATUSES);
  const createdAt = timeOf(order, "orderCreateDate");
  const at = (status === "paid" ? timeOf(envelope, "localReceiptDateTime") : undefined) ?? times.at;
  const buyer = order.optionalObject("buyer");
  const method = order.optionalObject("payMethod")?.optionalText("type");
  const description = order.optionalText("description");
  const stated: StatusFact = { kind: "status", status, ...orderMoney(order), at, asOf: times.asOf, createdAt };
  // A card order can be captured in part, so a pull's total must not overrule a statement's amount.
  const mayBeCard = !method || method === "CARD_TOKEN";
  const isPulledTotal = mayBeCard && status === "paid" && times.asOf !== undefined;
  if (isPulledTotal || (mayBeCard && status === "authorized")) stated.unproven = true;
  if (isPulledTotal) stated.weight = 0;
  const facts: Fact[] = [
    stated,
    ...detailFacts({
      reference: order.optionalText("extOrderId"),
      email: buyer?.optionalText("email"),
      customerName: [buyer?.optionalText("firstName"), buyer?.optionalText("lastName")].join(" ").trim() || undefined,
      customerId: buyer?.optionalText("extCustomerId"),
      method: method ? { type: METHODS.get(method) ?? method } : undefined,
      metadata: description ? { description } : undefined,
      at,
    }),
  ];
  return { id: order.text("orderId"), aliases: statementIdsIn(envelope), facts };
}

export const refundCurrency = (refund: Fields): string | undefined =>
  refund.has("currencyCode") ? refund.currency("currencyCode") : undefined;

export function refundFact(refund: Fields, sentAt: number): PartFact {
  const state = refund.word("status", REFUND_STATES);
  const createdAt = timeOf(refund, "creationDateTime", "refundDate");
  const error = refund.optionalObject("statusError");
  return {
    kind: "refund",
    id: idOf(refund, "refundId"),
    amount: amountOf(refund, "amount"),
    currency: refundCurrency(refund),
    moved: state === "succeeded",
    stage: REFUND_STAGES[state],
    state,
    status: refund.text("status"),
    reason: state === "failed" ? (error?.optionalText("description") ?? error?.optionalText("code")) : undefined,
    at: timeOf(refund, "statusDateTime", "statusDatetime") ?? createdAt ?? sentAt,
    createdAt,
  };
}
