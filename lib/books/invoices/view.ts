import { z } from "zod";
import { MODES } from "@/db/columns";
import type { Micros } from "@/db/micros";
import { INVOICE_STATUSES, type Invoice } from "@/db/schema/invoices";
import type { Role } from "@/db/schema/people";
import { may } from "@/lib/kernel/access";
import { formatAmount, greatest } from "@/lib/kernel/money/amount";

/** An invoice as the API and outgoing messages show it. */
export const invoiceView = z.object({
  id: z.string(),
  reference: z.string(),
  mode: z.enum(MODES),
  description: z.string().nullable(),
  customer: z.string().nullable().describe("Null for a viewer."),
  issuedOn: z.string().nullable(),
  status: z.enum(INVOICE_STATUSES),
  currency: z.string(),
  amount: z.string(),
  paid: z.string().describe("What its payments brought, less refunds and disputes."),
  writtenOff: z.string().describe("What finance gave up on."),
  kept: z.string().describe("What was overpaid and is kept."),
  outstanding: z.string(),
  dueAt: z.date().nullable(),
  revision: z.int().describe("Rises with every change."),
  createdAt: z.date(),
  paidAt: z.date().nullable().describe("When it was first paid in full."),
});

/** Negative when it is overpaid. */
export const balanceOf = ({ amount, paid, writtenOff, kept }: Invoice): Micros => amount - paid - writtenOff + kept;

/** A message is shown as to the role `app`. */
export function showInvoice(invoice: Invoice, role: Role = "app"): z.infer<typeof invoiceView> {
  const { id, reference, mode, description, status, currency, dueAt, revision, createdAt, paidAt } = invoice;
  return {
    id,
    reference,
    mode,
    description,
    customer: may(role, "read_customers") ? invoice.customer : null,
    issuedOn: invoice.issuedOn,
    status,
    currency,
    dueAt,
    revision,
    createdAt,
    paidAt,
    amount: formatAmount(invoice.amount, currency),
    paid: formatAmount(invoice.paid, currency),
    writtenOff: formatAmount(invoice.writtenOff, currency),
    kept: formatAmount(invoice.kept, currency),
    outstanding: formatAmount(status === "canceled" ? 0n : greatest(balanceOf(invoice), 0n), currency),
  };
}
