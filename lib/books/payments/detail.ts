import { eq } from "drizzle-orm";
import { z } from "zod";
import { exceptions } from "@/db/schema/exceptions";
import { invoices } from "@/db/schema/invoices";
import { transfers } from "@/db/schema/ledger";
import { payments } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { wallets } from "@/db/schema/wallets";
import { may, type Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import { openExceptionsAbout, openExceptionView } from "@/lib/registers/exceptions/open-about";
import { showTransfer, transferView } from "@/lib/registers/ledger/view";
import { paymentView, showPayment } from "./view";

export const paymentDetail = paymentView.extend({
  email: z.string().nullable().describe("The customer's address. Viewers do not get it."),
  allocated: z.string().describe("How much was given on to the invoice or the wallet."),
  invoiceId: z.string().nullable(),
  walletId: z.string().nullable(),
  allocatedTo: z.string().nullable().describe("The reference of that invoice or wallet."),
  transfers: z.array(transferView),
  openExceptions: z.array(openExceptionView),
});

export async function readPayment(ctx: Context, actor: Actor, id: string): Promise<z.infer<typeof paymentDetail>> {
  const [[row], booked, openExceptions] = await Promise.all([
    ctx.db
      .select({ payment: payments, source: sources, invoice: invoices.reference, wallet: wallets.reference })
      .from(payments)
      .innerJoin(sources, eq(sources.id, payments.sourceId))
      .leftJoin(invoices, eq(invoices.id, payments.invoiceId))
      .leftJoin(wallets, eq(wallets.id, payments.walletId))
      .where(eq(payments.id, id)),
    ctx.db.select().from(transfers).where(eq(transfers.paymentId, id)).orderBy(transfers.id),
    openExceptionsAbout(ctx, eq(exceptions.paymentId, id)),
  ]);
  const { payment, source, invoice, wallet } = found(row, "payment");
  const view = showPayment(payment, source);
  return {
    ...view,
    email: may(actor.role, "read_bodies") ? payment.email : null,
    allocated: formatAmount(payment.allocated, view.currency),
    invoiceId: payment.invoiceId,
    walletId: payment.walletId,
    allocatedTo: wallet ?? invoice,
    transfers: booked.map(showTransfer),
    openExceptions,
  };
}
