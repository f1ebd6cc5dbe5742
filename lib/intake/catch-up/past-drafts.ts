// Quittance's own messages about the past. Each carries its record as it stands now.
import type { Invoice } from "@/db/schema/invoices";
import type { Source } from "@/db/schema/sources";
import { showInvoice } from "@/lib/books/invoices/view";
import { showPayment } from "@/lib/books/payments/view";
import { idFloor } from "@/lib/kernel/ids";
import type { MessageDraft } from "@/lib/registers/outbox/enqueue";
import { happenedAt, startFor, stateOf, type History } from "./history";

/**
 * A notification counts from its arrival, as it did for live messages. A record may have been read long after its day.
 * `live` are about to be written behind these.
 */
export function paymentDrafts(history: History, source: Source, since: Date, live: MessageDraft[]): MessageDraft[] {
  const { payment } = history;
  if (!payment.status || payment.mergedInto) return [];
  const [firstId, start, booksStart] = [idFloor(since), startFor(source, since), startFor(source, new Date(0))];
  const before = stateOf(history, (fact, by) =>
    by.isWebhook ? by.id < firstId || happenedAt(fact) < booksStart : happenedAt(fact) < start,
  );
  const following = live.filter(({ subjectId, type }) => subjectId === payment.id && type.startsWith("payment."));
  const lastRevision = Math.min(payment.revision, ...following.map(({ revision }) => revision - 1));
  const types = [
    ...(payment.status === before.status ? [] : [`payment.${payment.status}`]),
    ...(payment.refunded > before.refunded ? ["payment.refunded"] : []),
    ...(payment.disputed > before.disputed ? ["payment.disputed"] : []),
  ].filter((type) => !following.some((draft) => draft.type === type));
  return types.map((type, index) => {
    // They rise to the payment's own, so that a receiver drops none of them as a repeat of the one before.
    const revision = lastRevision - (types.length - 1 - index);
    const data = () => showPayment({ ...payment, revision }, source, "app");
    return { type, mode: source.mode, sourceId: source.id, subjectId: payment.id, revision, data };
  });
}

export function invoiceDraft(invoice: Invoice): MessageDraft {
  const { id: subjectId, mode, sourceId, revision } = invoice;
  return { type: "invoice.paid", mode, sourceId, subjectId, revision, data: () => showInvoice(invoice) };
}
