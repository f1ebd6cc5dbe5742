import { isAnyOf, updateMany } from "@/db/bulk";
import { invoices, type Invoice, type InvoiceStatus } from "@/db/schema/invoices";
import type { Transaction } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import { noEffects, writeEffects, type Effects } from "@/lib/registers/effects/effects";
import { balanceOf, showInvoice } from "./view";

export const lockInvoices = (tx: Transaction, ids: string[]): Promise<Invoice[]> =>
  tx.db.select().from(invoices).where(isAnyOf(invoices.id, ids)).orderBy(invoices.id).for("no key update");

function statusOf(invoice: Invoice): InvoiceStatus {
  const balance = balanceOf(invoice);
  if (invoice.status === "canceled") return "canceled";
  if (balance <= 0n) return balance === 0n ? "paid" : "overpaid";
  return invoice.paid > 0n ? "partly_paid" : "open";
}

function whyNotShort({ status }: Invoice): string {
  if (status === "canceled") return "The invoice was canceled.";
  return status === "paid" || status === "overpaid" ? "The rest was paid." : "Its due date was moved.";
}

/** Gives the invoice as its new amounts and due date leave it, and adds its message and exceptions to `effects`. */
export function settle(before: Invoice, changed: Invoice, effects: Effects, now: Date): Invoice {
  const { id, reference, mode, currency, sourceId, amount, paid } = changed;
  const balance = balanceOf(changed);
  const status = statusOf(changed);
  const owing = status === "open" || status === "partly_paid";
  const fellDue = changed.dueChecked && !before.dueChecked;
  const short = owing && changed.dueChecked && (fellDue || before.short);
  const paidAt = before.paidAt ?? (balance <= 0n ? now : null);
  const after = { ...changed, status, short, paidAt, revision: changed.revision + 1 };

  if (paidAt && !before.paidAt)
    effects.messages.push({
      type: "invoice.paid",
      mode,
      sourceId,
      subjectId: id,
      revision: after.revision,
      data: () => showInvoice(after),
    });

  const about = { invoiceId: id, sourceId, mode, currency, ownerId: sourceId === null ? changed.ownerId : null };
  const spell = (micros: bigint) => spellAmount(micros, currency);
  const [overpaidKey, shortKey] = [`invoice-overpaid:${id}`, `invoice-short:${id}`];
  if (status === "overpaid") {
    const writtenOff = changed.writtenOff > 0n ? `, of which ${spell(changed.writtenOff)} was written off` : "";
    const cause = `Invoice ${reference} is for ${spell(amount)}${writtenOff}, but ${spell(paid)} was paid. All of it is booked.`;
    const fault = "More was paid than the invoice asks.";
    effects.raised.push({ ...about, key: overpaidKey, kind: "invoice_overpaid", cause, fault, amount: -balance });
  } else if (before.status === "overpaid")
    effects.healed.push({ key: overpaidKey, because: "The excess was refunded or moved to another invoice." });

  if (short) {
    const cause = `Invoice ${reference} for ${spell(amount)} is past its due date, and ${spell(balance)} is still missing.`;
    const fault = "An invoice was not paid in full by its due date.";
    effects.raised.push({ ...about, key: shortKey, kind: "invoice_short", cause, fault, amount: balance });
  } else if (before.short) effects.healed.push({ key: shortKey, because: whyNotShort(after) });
  return after;
}

/** Changes locked invoices, with all that follows from it. */
export async function changeInvoices(
  tx: Transaction,
  locked: Invoice[],
  change: Partial<Invoice> | ((invoice: Invoice) => Partial<Invoice>),
): Promise<void> {
  const effects = noEffects();
  const now = tx.now();
  await updateMany(
    tx.db,
    invoices,
    locked.map((before) =>
      settle(before, { ...before, ...(typeof change === "function" ? change(before) : change) }, effects, now),
    ),
  );
  await writeEffects(tx, effects);
}
