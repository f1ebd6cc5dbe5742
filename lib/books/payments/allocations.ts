import { and, inArray, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { toMicros, type Micros } from "@/db/micros";
import { transfers } from "@/db/schema/ledger";
import type { Context } from "@/lib/kernel/context";

/** What a payment has given to one invoice or one wallet. */
export interface Allocation {
  paymentId: string | null;
  invoiceId: string | null;
  walletId: string | null;
  amount: Micros;
}

/** What the ledger holds for these payments. */
export async function readAllocations(ctx: Context, paymentIds: string[]): Promise<Allocation[]> {
  if (paymentIds.length === 0) return [];
  const { paymentId, invoiceId, walletId, kind, reversal, amount } = transfers;
  const net = sql`sum(case when ${reversal} then -${amount} else ${amount} end)`;
  return ctx.db
    .select({ paymentId, invoiceId, walletId, amount: net.mapWith(toMicros) })
    .from(transfers)
    .where(and(isAnyOf(paymentId, paymentIds), inArray(kind, ["invoice_allocation", "wallet_allocation", "top_up"])))
    .groupBy(paymentId, invoiceId, walletId)
    .having(sql`${net} <> 0`);
}
