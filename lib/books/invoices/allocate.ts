import { sql } from "drizzle-orm";
import { arrayOf, updateMany } from "@/db/bulk";
import type { Micros } from "@/db/micros";
import { invoices, type Invoice } from "@/db/schema/invoices";
import { keptOf, type PaymentChange } from "@/lib/books/payments/change";
import type { Transaction } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import type { Effects } from "@/lib/registers/effects/effects";
import { lockInvoices, settle } from "./settle";

/** The invoices that the payments name or are linked to. With none, it costs one query. */
async function lockConcerned(tx: Transaction, changes: PaymentChange[]): Promise<Invoice[]> {
  const references = changes.flatMap(({ after }) => (after.received > 0n && !after.walletId && after.reference) || []);
  const named =
    references.length === 0
      ? []
      : await tx.db.execute<{ id: string }>(sql`select invoices_named(${arrayOf(references, "text")}) as id`);
  const linked = changes.flatMap(({ before, after }) =>
    [before?.invoiceId, after.invoiceId].filter((id) => typeof id === "string"),
  );
  const ids = [...named.map(({ id }) => id), ...linked];
  return ids.length === 0 ? [] : lockInvoices(tx, ids);
}

function allocate(
  { source, after, notificationId, effectiveAt }: PaymentChange,
  invoice: Invoice,
  amount: Micros,
  effects: Effects,
) {
  if (amount === 0n) return;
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

function checkCurrency(
  { source, before, after }: PaymentChange,
  previous: Invoice | undefined,
  invoice: Invoice | undefined,
  effects: Effects,
) {
  const key = `invoice-currency:${after.id}`;
  const kept = keptOf(after);
  if (invoice && after.currency && invoice.currency !== after.currency && kept > 0n)
    effects.raised.push({
      key,
      kind: "invoice_currency",
      cause: `${spellAmount(kept, after.currency)} came for invoice ${invoice.reference}, which is in ${invoice.currency}. It is booked, but does not count towards the invoice.`,
      fault: "A payment is in another currency than its invoice.",
      amount: kept,
      currency: after.currency,
      sourceId: source.id,
      paymentId: after.id,
      invoiceId: invoice.id,
    });
  else if (previous && previous.currency !== before?.currency)
    effects.healed.push({
      key,
      because: kept > 0n ? "The payment no longer differs from its invoice." : "The payment was given back.",
    });
}

/** Gives each payment's money to its invoice, all of it, and takes back what was refunded, disputed or moved. */
export async function allocateToInvoices(tx: Transaction, changes: PaymentChange[], effects: Effects): Promise<void> {
  const locked = await lockConcerned(tx, changes);
  if (locked.length === 0) return;
  const byId = new Map<string | null | undefined, Invoice>(locked.map((invoice) => [invoice.id, { ...invoice }]));
  const payable = [...byId.values()].filter(({ status }) => status !== "canceled");
  const byReference = new Map(payable.map((invoice) => [`${invoice.mode} ${invoice.reference}`, invoice]));

  function invoiceFor({ source, before, after }: PaymentChange): Invoice | undefined {
    if (after.walletId || after.received === 0n) return undefined;
    const linked = byId.get(after.invoiceId);
    // A link that the reference did not make is a person's match, which no later notification undoes.
    if (linked && linked.status !== "canceled" && linked.reference !== before?.reference) return linked;
    return after.reference === null ? undefined : byReference.get(`${source.mode} ${after.reference}`);
  }

  for (const change of changes) {
    const { before, after } = change;
    const previous = byId.get(before?.invoiceId);
    const invoice = invoiceFor(change);
    if (!previous && !invoice) continue;
    const had = previous && before ? before.allocated : 0n;
    const gets = invoice?.currency === after.currency ? keptOf(after) : 0n;
    if (previous && previous !== invoice) allocate(change, previous, -had, effects);
    if (invoice) allocate(change, invoice, previous === invoice ? gets - had : gets, effects);
    after.invoiceId = invoice?.id ?? null;
    if (!after.walletId) after.allocated = gets;
    checkCurrency(change, previous, invoice, effects);
  }

  const now = tx.now();
  const settled = locked.flatMap((before) => {
    const changed = byId.get(before.id);
    return changed && changed.revision !== before.revision ? settle(before, changed, effects, now) : [];
  });
  await updateMany(tx.db, invoices, settled);
}
