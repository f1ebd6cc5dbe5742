import { and, eq } from "drizzle-orm";
import type { z } from "zod";
import { exceptions } from "@/db/schema/exceptions";
import { lockInvoices, shortKeyOf } from "@/lib/books/invoices/settle";
import { byId } from "@/lib/kernel/api/fields";
import type { Transaction } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";
import { isOpen } from "@/lib/registers/exceptions/change";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind } from "@/lib/registers/proposals/kind";
import { amountField, describePlan, planAdjustment, postAdjustments, type Plan } from "./adjust";
import { readInvoiceDifference } from "./differences";

export const writeOffInput = byId.extend(amountField);

async function plan(tx: Transaction, { id, amount }: z.infer<typeof writeOffInput>): Promise<Plan> {
  const difference = await readInvoiceDifference(tx, found((await lockInvoices(tx, [id]))[0], "invoice"));
  if (difference.unexplained >= 0n) throw new Refusal(409, "Nothing is owed on this invoice.");
  const [exception] = await tx.db
    .select()
    .from(exceptions)
    .where(and(eq(exceptions.key, shortKeyOf(id)), isOpen))
    .for("no key update");
  return planAdjustment({ ...difference, exception }, { kind: "write_off", amount });
}

/** Needs no exception, so it also serves an invoice that has no due date. */
export const invoiceWriteOffProposal = proposalKind({
  name: "invoice_write_off",
  schema: writeOffInput,
  describe: async (tx, input) => describePlan(await plan(tx, input)),
  carryOut: async (tx, input, word) => (await postAdjustments(tx, [await plan(tx, input)], word)).map(showPosting),
});
