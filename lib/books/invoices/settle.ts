import { eq, gt } from "drizzle-orm";
import { isAnyOf, updateMany } from "@/db/bulk";
import { decisions, type Decision } from "@/db/schema/decisions";
import { invoices, type Invoice, type InvoiceStatus } from "@/db/schema/invoices";
import type { Transaction } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { spellAmount, sumOf } from "@/lib/kernel/money/amount";
import { followDifference } from "@/lib/registers/decisions/follow";
import { lockDecisions } from "@/lib/registers/decisions/record";
import { noEffects, writeEffects, type Effects } from "@/lib/registers/effects/effects";
import type { InvoiceMessageType } from "./messages";
import { balanceOf, showInvoice } from "./view";

export const lockInvoices = (tx: Transaction, ids: string[]): Promise<Invoice[]> =>
  tx.db.select().from(invoices).where(isAnyOf(invoices.id, ids)).orderBy(invoices.id).for("no key update");

export const shortKeyOf = (invoiceId: string): string => `invoice-short:${invoiceId}`;

function statusOf(invoice: Invoice): InvoiceStatus {
  const balance = balanceOf(invoice);
  if (invoice.status === "canceled") return "canceled";
  if (balance < 0n) return "overpaid";
  if (balance === 0n) return invoice.writtenOff > 0n ? "written_off" : "paid";
  return invoice.paid > 0n ? "partly_paid" : "open";
}

const isPaid = (status: InvoiceStatus): boolean => status === "paid" || status === "overpaid";
const isOwing = (status: InvoiceStatus): boolean => status === "open" || status === "partly_paid";

/** The app hears whenever an invoice becomes paid or written off, or stops being so. */
function newsOf(before: Invoice, { status }: Invoice): InvoiceMessageType | undefined {
  if (isPaid(status) && !before.paidAt) return "invoice.paid";
  if (status === "written_off") return before.status === status ? undefined : "invoice.written_off";
  return isPaid(status) !== isPaid(before.status) || before.status === "written_off" ? "invoice.updated" : undefined;
}

function whyNotShort({ status }: Invoice): string {
  if (status === "canceled") return "The invoice was canceled.";
  if (status === "written_off") return "The rest was written off.";
  return isPaid(status) ? "The rest was paid." : "Its due date was moved.";
}

function reportDifference(before: Invoice, after: Invoice, effects: Effects): void {
  const { id, reference, mode, currency, sourceId, amount, paid, kept } = after;
  const balance = balanceOf(after);
  const about = { invoiceId: id, sourceId, mode, currency, ownerId: sourceId === null ? after.ownerId : null };
  const spell = (micros: bigint) => spellAmount(micros, currency);
  const [overpaidKey, shortKey] = [`invoice-overpaid:${id}`, shortKeyOf(id)];
  if (after.status === "overpaid") {
    const keptSoFar = kept > 0n ? `, and ${spell(kept)} of the excess was kept` : "";
    const cause = `Invoice ${reference} is for ${spell(amount)}, but ${spell(paid)} was paid. All of it is booked${keptSoFar}.`;
    const fault = "More was paid than the invoice asks.";
    effects.raised.push({ ...about, key: overpaidKey, kind: "invoice_overpaid", cause, fault, amount: -balance });
  } else if (before.status === "overpaid")
    effects.healed.push({ key: overpaidKey, because: "The excess was refunded, kept or moved to another invoice." });

  if (after.short) {
    const cause = `Invoice ${reference} for ${spell(amount)} is past its due date, and ${spell(balance)} is still missing.`;
    const fault = "An invoice was not paid in full by its due date.";
    effects.raised.push({ ...about, key: shortKey, kind: "invoice_short", cause, fault, amount: balance });
  } else if (before.short) effects.healed.push({ key: shortKey, because: whyNotShort(after) });
}

interface InvoiceChange {
  before: Invoice;
  changed: Invoice;
}

/** Gives the invoice as its payments, adjustments and due date leave it, and adds what follows to `effects`. */
function settle({ before, changed }: InvoiceChange, adjustments: Decision[], effects: Effects, now: Date): Invoice {
  followDifference(adjustments, changed.paid - changed.amount, effects, now);
  const standingOn = (side: Decision["side"]) =>
    sumOf(adjustments.map((decision) => (decision.side === side ? decision.standing : 0n)));
  const adjusted = { ...changed, kept: standingOn("debit"), writtenOff: standingOn("credit") };
  const status = statusOf(adjusted);
  const after = {
    ...adjusted,
    status,
    short: isOwing(status) && changed.dueChecked,
    paidAt: before.paidAt ?? (isPaid(status) ? now : null),
    revision: changed.revision + 1,
  };

  const type = newsOf(before, after);
  const { id: subjectId, mode, sourceId, revision } = after;
  if (type) effects.messages.push({ type, mode, sourceId, subjectId, revision, data: () => showInvoice(after) });
  reportDifference(before, after, effects);
  return after;
}

/** Writes locked invoices that were changed in memory. Only those with `adjustedIds` can have standing adjustments. */
export async function settleInvoices(
  tx: Transaction,
  changes: InvoiceChange[],
  effects: Effects,
  adjustedIds = changes.flatMap(({ before }) => (before.kept + before.writtenOff > 0n ? before.id : [])),
): Promise<void> {
  const standing = [isAnyOf(decisions.invoiceId, adjustedIds), eq(decisions.follows, true), gt(decisions.standing, 0n)];
  const adjustments = adjustedIds.length > 0 ? await lockDecisions(tx, ...standing) : [];
  const adjustmentsOf = groupBy(adjustments, ({ invoiceId }) => invoiceId);
  const now = tx.now();
  const settled = changes.map((change) => settle(change, adjustmentsOf.get(change.before.id) ?? [], effects, now));
  await updateMany(tx.db, invoices, settled);
}

/** Changes locked invoices, or with no change counts their adjustments again, with all that follows from it. */
export async function changeInvoices(tx: Transaction, locked: Invoice[], change: Partial<Invoice> = {}): Promise<void> {
  const effects = noEffects();
  const changes = locked.map((before) => ({ before, changed: { ...before, ...change } }));
  const ids = locked.map(({ id }) => id);
  await settleInvoices(tx, changes, effects, ids);
  await writeEffects(tx, effects);
}
