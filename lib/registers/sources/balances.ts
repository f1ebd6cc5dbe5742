import { eq } from "drizzle-orm";
import { z } from "zod";
import { ledgerTotals } from "@/db/schema/ledger";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { netOf } from "@/lib/registers/ledger/totals";

export const balanceView = z.object({
  currency: z.string(),
  received: z.string(),
  refunded: z.string(),
  disputed: z.string(),
  fees: z.string(),
});

export async function readBalances(ctx: Context, sourceId: number): Promise<z.infer<typeof balanceView>[]> {
  const { currency } = ledgerTotals;
  const rows = await ctx.db
    .select({
      currency,
      received: netOf("payment"),
      refunded: netOf("refund"),
      disputed: netOf("dispute"),
      fees: netOf("fee"),
    })
    .from(ledgerTotals)
    .where(eq(ledgerTotals.sourceId, sourceId))
    .groupBy(currency)
    .orderBy(currency);
  return rows.map(({ currency, received, refunded, disputed, fees }) => ({
    currency,
    received: formatAmount(received, currency),
    refunded: formatAmount(refunded, currency),
    disputed: formatAmount(disputed, currency),
    fees: formatAmount(fees, currency),
  }));
}
