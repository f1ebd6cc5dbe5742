import type { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { exceptions } from "@/db/schema/exceptions";
import { lockInvoices } from "@/lib/books/invoices/settle";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind } from "@/lib/registers/proposals/kind";
import { sumTransfers } from "@/lib/registers/proposals/sum-transfers";
import { adjustmentTerms, planAdjustment, postAdjustments, summarize, type Plan } from "./adjust";
import { describeMended, lockStillOpen, mendedIds } from "./mend-many";

const schema = adjustmentTerms.extend(mendedIds);

async function planEach(tx: Transaction, input: z.infer<typeof schema>): Promise<Plan[]> {
  const named = await tx.db
    .select({ id: exceptions.invoiceId })
    .from(exceptions)
    .where(isAnyOf(exceptions.id, input.ids));
  // Invoices before exceptions, as processing locks them.
  const locked = await lockInvoices(
    tx,
    named.flatMap(({ id }) => id ?? []),
  );
  const invoices = new Map(locked.map((invoice) => [invoice.id, invoice]));
  const plans = (await lockStillOpen(tx, input.ids)).flatMap((exception) => {
    const { amount, currency, invoiceId } = exception.row;
    if (!amount || !currency) return [];
    return planAdjustment(exception, invoices.get(invoiceId ?? ""), input, { amount, currency });
  });
  const records = plans.flatMap(({ exception, writtenOffFrom }) => [
    ...(writtenOffFrom ? [writtenOffFrom.id] : []),
    ...(exception.paymentId ? [exception.paymentId] : []),
  ]);
  if (new Set(records).size < records.length)
    throw new Refusal(
      422,
      "Two of these are about one payment or invoice, so its money might count twice. Take those one by one.",
    );
  return plans;
}

/** Posts each exception's own amount at risk, as a transfer of its own. */
export const groupAdjustmentProposal = proposalKind({
  name: "group_adjustment",
  schema,
  async describe(tx, input) {
    const plans = await planEach(tx, input);
    const rows = plans.map(({ exception }) => exception);
    const details = rows.slice(0, 1).map(({ cause }) => ({ label: "The first of them", value: cause }));
    return { ...describeMended(summarize(input, plans), rows), details };
  },
  async carryOut(tx, input, word) {
    return sumTransfers(await postAdjustments(tx, input, await planEach(tx, input), word)).map(showPosting);
  },
});
