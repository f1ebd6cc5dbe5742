import { and, desc, eq, or, sql } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { INVOICE_STATUSES, invoices, type Invoice } from "@/db/schema/invoices";
import { transfers } from "@/db/schema/ledger";
import { payments } from "@/db/schema/payments";
import type { Role } from "@/db/schema/people";
import { sources } from "@/db/schema/sources";
import { readAllocations } from "@/lib/books/payments/allocations";
import { paymentView, showPayment } from "@/lib/books/payments/view";
import { may } from "@/lib/kernel/access";
import { currency, mode } from "@/lib/kernel/api/fields";
import { byIds, byStart, matchingRows, type Way } from "@/lib/kernel/api/matching";
import { olderThan, paging, toPage } from "@/lib/kernel/api/paging";
import { searchText } from "@/lib/kernel/api/searching";
import type { Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found, Refusal } from "@/lib/kernel/refusal";
import { showTransfer, transferView } from "@/lib/registers/ledger/view";
import { invoiceView, showInvoice } from "./view";

const MAX_ROWS_SHOWN = 200;

export const invoiceQuery = z.object({
  status: z
    .enum([...INVOICE_STATUSES, "overdue"])
    .optional()
    .describe("`overdue`: past its due date, and still owed."),
  mode: mode.optional(),
  currency: currency.optional(),
  customer: searchText.optional().describe("Exactly this one."),
  q: searchText.optional().describe("Its id, or the start of its reference or of its customer's name."),
  ...paging,
});

function waysToInvoices(q: string, seesCustomers: boolean): Way[] {
  const name = sql`lower(${invoices.customer}) collate "C"`;
  const byName = { by: name, where: sql`starts_with(${name}, lower(${q}))` };
  return [byIds(invoices, [q]), byStart(invoices.reference, q), ...(seesCustomers ? [byName] : [])];
}

export async function listInvoices(ctx: Context, query: z.infer<typeof invoiceQuery>, role: Role) {
  const { status, mode, currency, customer, q, cursor, limit } = query;
  const seesCustomers = may(role, "read_customers");
  if (customer && !seesCustomers) throw new Refusal(403, `customer: your role, ${role}, does not see customers`);
  const rows = await ctx.db
    .select()
    .from(invoices)
    .where(
      and(
        status === "overdue" ? sql`${invoices.short}` : status && eq(invoices.status, status),
        mode && eq(invoices.mode, mode),
        q ? await matchingRows(ctx, invoices, waysToInvoices(q, seesCustomers)) : undefined,
        currency ? eq(invoices.currency, currency) : undefined,
        customer ? eq(invoices.customer, customer) : undefined,
        olderThan(invoices.id, cursor),
      ),
    )
    .orderBy(desc(invoices.id))
    .limit(limit + 1);
  return toPage(
    rows.map((row) => showInvoice(row, role)),
    limit,
    (row) => row.id,
  );
}

export async function findInvoice(ctx: Context, id: string): Promise<Invoice> {
  const [invoice] = await ctx.db.select().from(invoices).where(eq(invoices.id, id));
  return found(invoice, "invoice");
}

export const invoiceDetail = invoiceView.extend({
  payments: z.array(paymentView.extend({ allocated: z.string() })).describe(`At most ${MAX_ROWS_SHOWN}.`),
  transfers: z.array(transferView).describe(`The latest ${MAX_ROWS_SHOWN}, oldest first.`),
});

export async function readInvoice(ctx: Context, { role }: Actor, id: string): Promise<z.infer<typeof invoiceDetail>> {
  const invoice = await findInvoice(ctx, id);
  const posted = await ctx.db
    .select()
    .from(transfers)
    .where(eq(transfers.invoiceId, id))
    .orderBy(desc(transfers.id))
    .limit(MAX_ROWS_SHOWN);
  const hasPaid = isAnyOf(
    payments.id,
    posted.flatMap(({ paymentId }) => paymentId ?? []),
  );
  const candidates = await ctx.db
    .select({ payment: payments, source: sources })
    .from(payments)
    .innerJoin(sources, eq(sources.id, payments.sourceId))
    .where(or(and(eq(payments.reference, invoice.reference), eq(payments.invoiceId, id)), hasPaid))
    .orderBy(payments.id)
    .limit(MAX_ROWS_SHOWN);
  const allocations = await readAllocations(
    ctx,
    candidates.map(({ payment }) => payment.id),
  );
  const given = new Map(allocations.flatMap((row) => (row.invoiceId === id ? [[row.paymentId, row.amount]] : [])));
  const linked = candidates.filter(({ payment }) => payment.invoiceId === id || given.has(payment.id));
  return {
    ...showInvoice(invoice, role),
    payments: linked.map(({ payment, source }) => ({
      ...showPayment(payment, source, role),
      allocated: formatAmount(given.get(payment.id) ?? 0n, invoice.currency),
    })),
    transfers: posted.reverse().map(showTransfer),
  };
}
