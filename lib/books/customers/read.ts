import { and, desc, eq, or } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { MODES, type Mode } from "@/db/columns";
import { invoices } from "@/db/schema/invoices";
import { payments, type Payment } from "@/db/schema/payments";
import { disputes, refunds } from "@/db/schema/refunds-and-disputes";
import { WALLET_STATES, wallets } from "@/db/schema/wallets";
import { invoiceView, showInvoice } from "@/lib/books/invoices/view";
import { readAllocations } from "@/lib/books/payments/allocations";
import { disputeView, refundView, showDispute, showRefund } from "@/lib/books/payments/part-views";
import { paymentView, showPayment } from "@/lib/books/payments/view";
import type { Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { formatAmount, sumOf } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import { dashboardUrlOf } from "@/lib/registers/sources/dashboard";
import { loadSources } from "@/lib/registers/sources/find";
import { MAX_PAYMENTS, mayHaveIds, paymentsOfCustomer, providerIdsOf } from "./identify";

export const customerDetail = z.object({
  name: z.string().nullable().describe("The latest that a payment gave."),
  email: z.string().nullable(),
  mode: z.enum(MODES),
  providerIds: z.array(z.object({ source: z.string(), externalId: z.string(), providerUrl: z.string().nullable() })),
  totals: z.array(z.object({ currency: z.string(), received: z.string(), refunded: z.string(), disputed: z.string() })),
  payments: z.array(paymentView).describe(`Newest first, and at most ${MAX_PAYMENTS}. All else follows from these.`),
  more: z.boolean().describe("They have older payments too."),
  refunds: z.array(refundView),
  disputes: z.array(disputeView),
  invoices: z.array(invoiceView).describe("Those that their payments paid, or name."),
  wallets: z
    .array(
      z.object({
        id: z.string(),
        reference: z.string(),
        state: z.string(),
        currency: z.string(),
        available: z.string(),
      }),
    )
    .describe("Those that their payments credited, or whose top-ups charge them."),
});

async function invoicesAndWallets(ctx: Context, rows: Payment[], mode: Mode) {
  const allocated = rows.flatMap(({ id, allocated }) => (allocated > 0n ? id : []));
  const targets = [...rows, ...(await readAllocations(ctx, allocated))];
  const ids = targets.flatMap(({ invoiceId, walletId }) => [invoiceId ?? [], walletId ?? []].flat());
  const references = rows.map(({ reference }) => reference);
  const billed = await ctx.db
    .select()
    .from(invoices)
    .where(and(eq(invoices.mode, mode), or(isAnyOf(invoices.id, ids), isAnyOf(invoices.reference, references))))
    .orderBy(desc(invoices.id));
  const providerIds = providerIdsOf(rows);
  const candidates = [...ids, ...(await mayHaveIds(ctx, "wallet", providerIds))];
  const held = (await ctx.db.select().from(wallets).where(isAnyOf(wallets.id, candidates)).orderBy(wallets.id)).filter(
    ({ id, sourceId, customer }) =>
      ids.includes(id) || providerIds.some((own) => own.sourceId === sourceId && own.externalId === customer),
  );
  return {
    invoices: billed.map((invoice) => showInvoice(invoice)),
    wallets: held.map(({ id, reference, attention, currency, balance, held }) => ({
      id,
      reference,
      state: WALLET_STATES[attention] ?? "ok",
      currency,
      available: formatAmount(balance - held, currency),
    })),
  };
}

function totalsOf(rows: Payment[]) {
  const paid = rows.filter(({ received }) => received > 0n);
  return [...groupBy(paid, ({ currency }) => currency ?? "")].map(([currency, own]) => {
    const total = (figure: "received" | "refunded" | "disputed") =>
      formatAmount(sumOf(own.map((payment) => payment[figure])), currency);
    return { currency, received: total("received"), refunded: total("refunded"), disputed: total("disputed") };
  });
}

/** A customer goes by the id of any of their payments, which keeps their address out of URLs and logs. */
export async function readCustomer(ctx: Context, { role }: Actor, id: string): Promise<z.infer<typeof customerDetail>> {
  const anchor = found((await ctx.db.select().from(payments).where(eq(payments.id, id)))[0], "payment");
  const { mode } = (await loadSources(ctx, [anchor]))(anchor.sourceId);
  const all = await paymentsOfCustomer(ctx, anchor, mode);
  const rows = all.slice(0, MAX_PAYMENTS);
  const sources = await loadSources(ctx, rows);
  const byId = new Map(rows.map((payment) => [payment.id, payment]));
  const parentOf = ({ paymentId, sourceId }: { paymentId: string; sourceId: number }) => ({
    payment: byId.get(paymentId) ?? anchor,
    source: sources(sourceId),
  });
  const ids = [...byId.keys()];
  const returned = await ctx.db
    .select()
    .from(refunds)
    .where(isAnyOf(refunds.paymentId, ids))
    .orderBy(desc(refunds.createdAt));
  const contested = await ctx.db
    .select()
    .from(disputes)
    .where(isAnyOf(disputes.paymentId, ids))
    .orderBy(desc(disputes.createdAt));
  return {
    name: rows.map(({ particulars }) => particulars?.customerName).find(Boolean) ?? null,
    email: rows.map(({ email }) => email).find(Boolean) ?? null,
    mode,
    providerIds: providerIdsOf(rows).map(({ sourceId, externalId }) => {
      const account = rows.find(({ particulars }) => particulars?.customerId === externalId)?.account;
      const source = sources(sourceId);
      return {
        source: source.slug,
        externalId,
        providerUrl: dashboardUrlOf(source, { kind: "customer", externalId, account }),
      };
    }),
    totals: totalsOf(rows),
    payments: rows.map((payment) => showPayment(payment, sources(payment.sourceId), role)),
    more: all.length > rows.length,
    refunds: returned.map((refund) => showRefund(refund, parentOf(refund))),
    disputes: contested.map((dispute) => showDispute(dispute, parentOf(dispute))),
    ...(await invoicesAndWallets(ctx, rows, mode)),
  };
}
