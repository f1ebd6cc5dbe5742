// What the ledger did with the money.
import { isAnyOf } from "@/db/bulk";
import { invoices } from "@/db/schema/invoices";
import type { Transfer } from "@/db/schema/ledger";
import { wallets } from "@/db/schema/wallets";
import { groupBy } from "@/lib/kernel/grouping";
import { spellAmount } from "@/lib/kernel/money/amount";
import { showTransfer } from "@/lib/registers/ledger/view";
import { notBefore, type LineMaker, type StoryLine } from "./line";

const spell = ({ amount, currency }: Transfer) => spellAmount(amount, currency);

function phraseOf(transfer: Transfer): string {
  if (transfer.kind === "fee") return `a fee of ${spell(transfer)}${transfer.reversal ? " given back" : ""}`;
  return transfer.reversal ? `${spell(transfer)} taken back` : spell(transfer);
}

export const bookings: LineMaker = ({ payment, transfers }) => {
  const own = transfers.filter(({ kind }) => kind === "payment" || kind === "fee");
  return [...groupBy(own, ({ notificationId }) => notificationId).values()].flatMap((together) =>
    together.slice(0, 1).map(({ recordedAt, effectiveAt, belongsAt, notificationId }) => ({
      kind: "booked",
      at: notBefore(recordedAt, belongsAt ?? effectiveAt),
      text: `Booked: ${together.map(phraseOf).join(", and ")}.`,
      detail: belongsAt ? "Its month was closed, so it counts on the first open day." : undefined,
      tone:
        together.some(({ kind, reversal }) => kind === "payment" && reversal) || !payment.paidAt
          ? "neutral"
          : "success",
      notificationIds: notificationId ? [notificationId] : [],
      transfers: together.map(showTransfer),
    })),
  );
};

export const allocations: LineMaker = async ({ payment, transfers }, { db }) => {
  const own = transfers.filter(({ kind }) => ["invoice_allocation", "wallet_allocation", "top_up"].includes(kind));
  if (own.length === 0) return [];
  const ids = own.map(({ invoiceId, walletId }) => invoiceId ?? walletId);
  const billed = await db.select().from(invoices).where(isAnyOf(invoices.id, ids));
  const credited = await db.select().from(wallets).where(isAnyOf(wallets.id, ids));
  return own.map((transfer): StoryLine => {
    const invoice = billed.find(({ id }) => id === transfer.invoiceId);
    const wallet = credited.find(({ id }) => id === transfer.walletId);
    const name = invoice ? `invoice ${invoice.reference}` : `the wallet ${wallet?.reference}`;
    const given = !invoice
      ? `Credited ${spell(transfer)} to ${name}.`
      : transfer.amount === invoice.amount
        ? `Paid ${name}.`
        : `Paid ${spell(transfer)} towards ${name}, which is for ${spellAmount(invoice.amount, invoice.currency)}.`;
    return {
      kind: "allocated",
      at: notBefore(transfer.recordedAt, payment.paidAt),
      text: transfer.reversal ? `Took ${spell(transfer)} back from ${name}.` : given,
      detail: invoice?.status === "overpaid" && !transfer.reversal ? "That invoice is overpaid." : undefined,
      tone: transfer.reversal ? "neutral" : "success",
      page: invoice ? `/invoices/${invoice.id}` : `/wallets/${transfer.walletId}`,
      transfers: [showTransfer(transfer)],
    };
  });
};
