import { eq } from "drizzle-orm";
import { z } from "zod";
import { exceptions } from "@/db/schema/exceptions";
import { payments } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { findInvoice } from "@/lib/books/invoices/read";
import { keptOf } from "@/lib/books/payments/change";
import { id } from "@/lib/kernel/api/fields";
import { rehearse, type Transaction } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import { found, Refusal } from "@/lib/kernel/refusal";
import { closeExceptions, lockOpenException } from "@/lib/registers/exceptions/change";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind } from "@/lib/registers/proposals/kind";
import { reallocate } from "./reallocate";

const schema = z.object({ invoiceId: id, paymentId: id, exceptionId: id.optional() });

async function checkedPair(tx: Transaction, { invoiceId, paymentId }: z.infer<typeof schema>) {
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
      links: [`/invoices/${invoice.id}`, `/payments/${payment.id}`],
      subjects: [`payment:${payment.id}`],
    };
  },
  async carryOut(tx, input, word) {
    const { payment, invoice } = await checkedPair(tx, input);
    const match = (inner: Transaction) => reallocate(inner, [payment.id], (row) => void (row.invoiceId = invoice.id));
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
    return (await match(tx)).transfers.map(showPosting);
  },
});
