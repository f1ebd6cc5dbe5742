import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import type { Micros } from "@/db/micros";
import type { Invoice } from "@/db/schema/invoices";
import type { PaymentChange } from "@/lib/books/payments/change";
import type { Transaction } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import type { Effects } from "@/lib/registers/effects/effects";
import { lockInvoices, settleInvoices } from "./settle";

/** Locked invoices in memory, to which a batch of payments gives money. */
export interface PayableInvoices {
  byId: Map<string | null | undefined, Invoice>;
  /** The invoice that has a paid payment's reference. */
  namedBy(change: PaymentChange): Invoice | undefined;
  save(effects: Effects): Promise<void>;
}

/** Locks the invoices that the payments name, and those given. With none, it costs one query. */
export async function lockInvoicesOf(
  tx: Transaction,
  changes: PaymentChange[],
  invoiceIds: string[],
): Promise<PayableInvoices> {
  const references = changes.flatMap(({ after }) => (after.received > 0n && after.reference) || []);
  const named =
    references.length === 0
      ? []
      : await tx.db.execute<{ id: string }>(sql`select invoices_named(${arrayOf(references, "text")}) as id`);
  const ids = [...named.map(({ id }) => id), ...invoiceIds];
  const pairs = (ids.length === 0 ? [] : await lockInvoices(tx, ids)).map((before) => ({
    before,
    changed: { ...before },
  }));
  const all = pairs.map(({ changed }) => changed);
  const payable = all.filter(({ status }) => status !== "canceled");
  const byReference = new Map(payable.map((invoice) => [`${invoice.mode} ${invoice.reference}`, invoice]));
  return {
    byId: new Map(all.map((invoice) => [invoice.id, invoice])),
    namedBy: ({ source, after: { received, reference } }) =>
      received > 0n && reference !== null ? byReference.get(`${source.mode} ${reference}`) : undefined,
    save: (effects) =>
      settleInvoices(
        tx,
        pairs.filter(({ before, changed }) => changed.revision !== before.revision),
        effects,
      ),
  };
}

/** A negative amount takes money back. */
export function giveToInvoice(
  invoice: Invoice,
  { source, after, notificationId, effectiveAt }: PaymentChange,
  amount: Micros,
  effects: Effects,
): void {
  invoice.paid += amount;
  invoice.revision++;
  if (amount > 0n) invoice.sourceId = source.id;
  effects.transfers.push({
    key: `invoice:${invoice.id}:${invoice.revision}`,
    kind: "invoice_allocation",
    mode: invoice.mode,
    currency: invoice.currency,
    amount,
    effectiveAt,
    sourceId: source.id,
    paymentId: after.id,
    invoiceId: invoice.id,
    notificationId,
  });
}

/** Raises or heals the exception for money that is meant for an invoice in another currency. */
export function checkCurrency(
  { byId }: PayableInvoices,
  { source, before, after }: PaymentChange,
  invoice: Invoice | undefined,
  amount: Micros,
  effects: Effects,
): void {
  const previous = byId.get(before?.invoiceId);
  if (!invoice && !previous) return;
  const key = `invoice-currency:${after.id}`;
  if (invoice && after.currency && invoice.currency !== after.currency && amount > 0n)
    effects.raised.push({
      key,
      kind: "invoice_currency",
      cause: `${spellAmount(amount, after.currency)} came for invoice ${invoice.reference}, which is in ${invoice.currency}. It is booked, but does not count towards the invoice.`,
      fault: "A payment is in another currency than its invoice.",
      amount,
      currency: after.currency,
      sourceId: source.id,
      paymentId: after.id,
      invoiceId: invoice.id,
    });
  else if (previous && previous.currency !== before?.currency)
    effects.healed.push({ key, because: "The payment was given back, or no longer differs from its invoice." });
}
