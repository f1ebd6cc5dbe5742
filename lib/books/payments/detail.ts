import { eq } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { exceptions } from "@/db/schema/exceptions";
import { invoices } from "@/db/schema/invoices";
import { transfers } from "@/db/schema/ledger";
import { payments } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { wallets } from "@/db/schema/wallets";
import type { Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import { providerOf } from "@/lib/providers/registry";
import { openExceptionsAbout, openExceptionView } from "@/lib/registers/exceptions/open-about";
import { showTransfer, transferView } from "@/lib/registers/ledger/view";
import { dashboardUrlOf } from "@/lib/registers/sources/dashboard";
import { readAllocations } from "./allocations";
import { paymentView, showPayment } from "./view";

export const paymentDetail = paymentView.extend({
  email: z.string().nullable().describe("The customer's address. Viewers do not get it."),
  providerUrl: z.string().nullable().describe("Its page in the provider's dashboard."),
  canAsk: z.boolean().describe("Whether its source has an API through which it can be fetched."),
  allocated: z.string().describe("How much was given on to invoices and wallets."),
  invoiceId: z.string().nullable().describe("Of a split payment, one of its invoices; `allocations` has all."),
  walletId: z.string().nullable(),
  allocatedTo: z.string().nullable().describe("The reference of that invoice or wallet."),
  allocations: z.array(
    z.object({ kind: z.enum(["invoice", "wallet"]), id: z.string(), reference: z.string(), amount: z.string() }),
  ),
  transfers: z.array(transferView),
  openExceptions: z.array(openExceptionView),
});

async function showAllocations(ctx: Context, paymentId: string) {
  const allocations = await readAllocations(ctx, [paymentId]);
  const amounts = new Map(allocations.map((row) => [row.invoiceId ?? row.walletId, row.amount]));
  const named = async (kind: "invoice" | "wallet", table: typeof invoices | typeof wallets) => {
    const { id, reference, currency } = table;
    const rows = await ctx.db
      .select({ id, reference, currency })
      .from(table)
      .where(isAnyOf(id, [...amounts.keys()]));
    return rows.map((row) => ({ ...row, kind, amount: formatAmount(amounts.get(row.id) ?? 0n, row.currency) }));
  };
  return amounts.size === 0 ? [] : (await Promise.all([named("invoice", invoices), named("wallet", wallets)])).flat();
}

export async function readPayment(ctx: Context, actor: Actor, id: string): Promise<z.infer<typeof paymentDetail>> {
  const [[row], booked, openExceptions, allocations] = await Promise.all([
    ctx.db
      .select({ payment: payments, source: sources, invoice: invoices.reference, wallet: wallets.reference })
      .from(payments)
      .innerJoin(sources, eq(sources.id, payments.sourceId))
      .leftJoin(invoices, eq(invoices.id, payments.invoiceId))
      .leftJoin(wallets, eq(wallets.id, payments.walletId))
      .where(eq(payments.id, id)),
    ctx.db.select().from(transfers).where(eq(transfers.paymentId, id)).orderBy(transfers.id),
    openExceptionsAbout(ctx, eq(exceptions.paymentId, id)),
    showAllocations(ctx, id),
  ]);
  const { payment, source, invoice, wallet } = found(row, "payment");
  const view = showPayment(payment, source, actor.role);
  return {
    ...view,
    email: view.customer.email,
    providerUrl: dashboardUrlOf(source, { kind: "payment", externalId: payment.externalId, account: payment.account }),
    canAsk: source.sealedApiKey !== null && providerOf(source).records !== undefined,
    allocated: formatAmount(payment.allocated, view.currency),
    invoiceId: payment.invoiceId,
    walletId: payment.walletId,
    allocatedTo: wallet ?? invoice,
    allocations,
    transfers: booked.map(showTransfer),
    openExceptions,
  };
}
