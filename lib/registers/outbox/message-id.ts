import { hash } from "node:crypto";

const NEWS_ID_CHARS = 44;

/** The same record, revision, type and endpoint always give the same id. Retention finds originals by its start. */
export const messageId = (recordId: string, revision: number, type: string, endpointId: string): string =>
  `msg_${recordId.replaceAll("-", "")}_${revision}_${hash("sha256", `${endpointId} ${type}`).slice(0, 12)}`;

/** What tells one message of a type from the next about the same payment. A status needs nothing more. */
const NEWS_FIELDS: Record<string, string[]> = {
  "payment.refunded": ["refunded"],
  "payment.disputed": ["disputed"],
  "payment.updated": ["revision", "currency", "amount", "received", "refunded", "disputed", "reference"],
  "refund.failed": ["paymentExternalId"],
  "refund.overdue": ["paymentExternalId"],
  "dispute.opened": ["paymentExternalId"],
  "dispute.updated": ["paymentExternalId", "status", "respondBy"],
  "dispute.closed": ["paymentExternalId", "status"],
  "fraud_warning.received": ["paymentExternalId"],
  "double_payment.found": ["paymentExternalId"],
};

/** Its subject is a payment, though its data may be a refund or a dispute of that. */
export const isAboutPayment = (type: string): boolean =>
  type.startsWith("payment.") || Object.hasOwn(NEWS_FIELDS, type);

/**
 * A payment that is booked again after a restore has a new UUID, and fewer revisions if it is first seen as paid. So
 * its messages go by its business identity and by what they announce, and a receiver knows those that it has had.
 * `repeatId` serves when an endpoint is told the same again in earnest, as of a second dispute of the same amount.
 */
export function paymentMessageIds(payment: object, revision: number, type: string, endpointId: string) {
  const values: Record<string, unknown> = { ...payment, revision };
  const fields = ["source", "externalId", ...(NEWS_FIELDS[type] ?? [])];
  const news = JSON.stringify([endpointId, type, ...fields.map((field) => values[field])]);
  const id = `msg_${hash("sha256", news).slice(0, NEWS_ID_CHARS)}`;
  return { id, repeatId: fields.includes("revision") ? undefined : `${id}_${revision}` };
}
