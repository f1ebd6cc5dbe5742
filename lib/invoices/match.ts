import { eq } from "drizzle-orm";
import { z } from "zod";
import { exceptions } from "@/db/schema/exceptions";
import { payments } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { id } from "@/lib/api/fields";
import { proposalKind } from "@/lib/approvals/kind";
import { rehearse, type Context } from "@/lib/context";
import { closeExceptions, lockOpenException } from "@/lib/exceptions/change";
import { showLedgerEffect } from "@/lib/ledger/view";
import { spellAmount } from "@/lib/money/amount";
import { keptOf } from "@/lib/payments/change";
import { reallocate } from "@/lib/payments/reallocate";
import { found, Refusal } from "@/lib/refusal";
import { findInvoice } from "./read";

const schema = z.object({ invoiceId: id, paymentId: id, exceptionId: id.optional() });

async function checkedPair(tx: Context, { invoiceId, paymentId }: z.infer<typeof schema>) {
  const [row] = await tx.db
    .select({ payment: payments, mode: sources.mode })
    .from(payments)
    .innerJoin(sources, eq(sources.id, payments.sourceId))
    .where(eq(payments.id, paymentId))
    .for("no key update", { of: payments });
  const { payment, mode } = found(row, "payment");
  const invoice = await findInvoice(tx, invoiceId);
  if (invoice.status === "canceled") throw new Refusal(409, "The invoice is canceled.");
  if (mode !== invoice.mode)
    throw new Refusal(422, `The payment is ${mode} money, and the invoice is ${invoice.mode}.`);
  if (keptOf(payment) === 0n) throw new Refusal(422, "The payment has no money: it is unpaid, or was given back.");
  if (payment.currency !== invoice.currency)
    throw new Refusal(422, `The payment is in ${payment.currency}, and the invoice in ${invoice.currency}.`);
  if (payment.walletId) throw new Refusal(409, "The payment's money has gone to a wallet.");
  if (payment.invoiceId === invoiceId) throw new Refusal(409, "The payment already counts towards this invoice.");
  return { payment, invoice };
}

export const matchProposal = proposalKind({
  name: "invoice_match",
  schema,
  async describe(tx, input) {
    const { payment, invoice } = await checkedPair(tx, input);
    return {
      summary: `Match payment ${payment.externalId} of ${spellAmount(keptOf(payment), invoice.currency)} to invoice ${invoice.reference}`,
      details: [{ label: "The payment's own reference", value: payment.reference ?? "None" }],
      link: `/invoices/${invoice.id}`,
      subject: input.exceptionId ? `exception:${input.exceptionId}` : `payment:${payment.id}`,
    };
  },
  async carryOut(tx, input, word) {
    const { payment, invoice } = await checkedPair(tx, input);
    const match = (ctx: Context) => reallocate(ctx, [payment.id], (row) => void (row.invoiceId = invoice.id));
    if (input.exceptionId) {
      const exception = await lockOpenException(tx, input.exceptionId);
      const ofItsInvoice =
        exception.invoiceId !== null && [invoice.id, payment.invoiceId].includes(exception.invoiceId);
      if (exception.paymentId ? exception.paymentId !== payment.id : !ofItsInvoice)
        throw new Refusal(422, "The exception is about neither this payment nor this invoice.");
      // A match that mends only a part leaves the exception open, for the rest.
      const remains = (await rehearse(tx, match)).raised.some(({ key }) => key === exception.key);
      if (!remains) await closeExceptions(tx, eq(exceptions.id, exception.id), { ...word, resolution: "matched" });
    }
    return (await match(tx)).transfers.map(showLedgerEffect);
  },
});
