// A capture or a sale is a payment. The two APIs write it differently, and the fields tell which one did.
import type { PaymentStatus } from "@/db/schema/payments";
import type { Fact, PaymentNews } from "../contract/facts";
import { detailFacts } from "../toolkit/details";
import { PROCESSING_FEE_ID } from "../toolkit/fees";
import type { Fields } from "../toolkit/fields";
import { moneyOf, sizeOf, timeOf } from "./values";

const STATUSES: Record<string, PaymentStatus> = {
  COMPLETED: "paid",
  PARTIALLY_REFUNDED: "paid",
  REFUNDED: "paid",
  PENDING: "pending",
  DECLINED: "failed",
  DENIED: "failed",
  FAILED: "failed",
};

/** The first API has `state`, in lower case. */
export function statusOf<T>(resource: Fields, meanings: Record<string, T>): { word: string; meaning: T } {
  if (!resource.has("state")) return { meaning: resource.word("status", meanings), word: resource.text("status") };
  const inLowerCase = Object.entries(meanings).map(([word, meaning]) => [word.toLowerCase(), meaning] as const);
  return { meaning: resource.word("state", Object.fromEntries(inLowerCase)), word: resource.text("state") };
}

/** The invoice id is the reference, else the custom id. Both are kept as metadata. */
export function referenceOf(invoiceId: string | undefined, customId: string | undefined, more: Metadata = {}) {
  const stated = Object.entries({ invoice_id: invoiceId, custom_id: customId, ...more });
  const entries = stated.filter((entry): entry is [string, string] => entry[1] !== undefined);
  return {
    reference: invoiceId ?? customId,
    referenceRank: invoiceId === undefined && customId !== undefined ? 1 : undefined,
    metadata: entries.length > 0 ? Object.fromEntries(entries) : undefined,
  };
}
type Metadata = Record<string, string | undefined>;

function failureOf(payment: Fields) {
  const reason = payment.optionalObject("status_details")?.optionalText("reason");
  const response = payment.optionalObject("processor_response")?.optionalText("response_code");
  const code = reason ?? response ?? payment.optionalText("reason_code");
  return code ? { code, tryId: payment.text("id") } : undefined;
}

/** `asOf` is for a payment that was looked up, whose latest change need not be the one that paid it. */
export function readPayment(payment: Fields, { sentAt, asOf }: { sentAt: number; asOf?: number }): PaymentNews {
  const id = payment.text("id");
  const { word, meaning: status } = statusOf(payment, STATUSES);
  const createdAt = timeOf(payment, "create_time");
  const isLaterSight = asOf !== undefined || /refunded/i.test(word);
  const at = (isLaterSight ? undefined : timeOf(payment, "update_time")) ?? createdAt ?? sentAt;
  const facts: Fact[] = [{ kind: "status", status, ...moneyOf(payment.object("amount")), at, asOf, createdAt }];

  const fee =
    payment.optionalObject("seller_receivable_breakdown")?.optionalObject("paypal_fee") ??
    payment.optionalObject("transaction_fee");
  if (fee && status === "paid")
    facts.push({ kind: "fee", id: PROCESSING_FEE_ID, ...sizeOf(fee), moved: true, stage: 0, at });

  const related = payment.optionalObject("supplementary_data")?.optionalObject("related_ids");
  const orderId = related?.optionalText("order_id");
  const named = referenceOf(
    payment.optionalText("invoice_id") ?? payment.optionalText("invoice_number"),
    payment.optionalText("custom_id") ?? payment.optionalText("custom"),
    {
      order_id: orderId,
      authorization_id: related?.optionalText("authorization_id"),
      subscription_id: payment.optionalText("billing_agreement_id"),
    },
  );
  facts.push(...detailFacts({ ...named, failure: status === "failed" ? failureOf(payment) : undefined, at }));
  return { id, links: orderId ? [orderId] : undefined, facts };
}

export function nameOf(name: Fields | undefined): string | undefined {
  const parts = [name?.optionalText("given_name"), name?.optionalText("surname")].filter(Boolean);
  return parts.join(" ") || name?.optionalText("alternate_full_name");
}

/** A capture names no customer. Its order does, and lends that to each of its captures. */
export function readOrder(order: Fields, at: number): PaymentNews {
  const [type] = Object.keys(order.optionalObject("payment_source")?.values ?? {});
  const instrument = type === undefined ? undefined : order.object("payment_source").optionalObject(type);
  const payer = order.optionalObject("payer") ?? instrument;
  const fact: Fact = {
    kind: "detail",
    email: payer?.optionalText("email_address"),
    customerName: nameOf(payer?.optionalObject("name")) ?? payer?.optionalText("name"),
    customerId: payer?.optionalText("payer_id") ?? payer?.optionalText("account_id"),
    method: {
      type: type ?? "paypal",
      brand: instrument?.optionalText("brand"),
      last4: instrument?.optionalText("last_digits"),
    },
    at,
  };
  return { id: order.text("id"), facts: [fact] };
}
