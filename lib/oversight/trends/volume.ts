import { and, between, eq } from "drizzle-orm";
import { z } from "zod";
import { ledgerTotals } from "@/db/schema/ledger";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { netOf } from "@/lib/registers/ledger/totals";

export const volumeView = z.array(
  z.object({ currency: z.string(), received: z.string(), refunded: z.string(), disputed: z.string() }),
);

/** One source's money, or all live money, as the ledger has it. */
export async function readVolume(
  ctx: Context,
  { firstDay, lastDay, sourceId }: { firstDay: string; lastDay: string; sourceId?: number },
): Promise<z.infer<typeof volumeView>> {
  const { currency, mode, day } = ledgerTotals;
  const whose = sourceId === undefined ? eq(mode, "live") : eq(ledgerTotals.sourceId, sourceId);
  const rows = await ctx.db
    .select({ currency, received: netOf("payment"), refunded: netOf("refund"), disputed: netOf("dispute") })
    .from(ledgerTotals)
    .where(and(whose, between(day, firstDay, lastDay)))
    .groupBy(currency)
    .orderBy(currency);
  return rows
    .filter(({ received, refunded, disputed }) => received || refunded || disputed)
    .map((row) => ({
      currency: row.currency,
      received: formatAmount(row.received, row.currency),
      refunded: formatAmount(row.refunded, row.currency),
      disputed: formatAmount(row.disputed, row.currency),
    }));
}
