import { and, desc, eq } from "drizzle-orm";
import { z } from "zod";
import { HOLD_STATUSES, holds, type Hold } from "@/db/schema/wallets";
import { id } from "@/lib/kernel/api/fields";
import { olderThan, paging, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import { readWallet } from "./read";

export const holdView = z.object({
  id: z.string(),
  walletId: z.string(),
  status: z.enum(HOLD_STATUSES),
  currency: z.string(),
  amount: z.string(),
  captured: z.string(),
  reason: z.string().nullable(),
  usageReference: z.string().nullable(),
  createdAt: z.date(),
  expiresAt: z.date(),
});

const showHold = (hold: Hold, currency: string): z.infer<typeof holdView> => ({
  ...hold,
  currency,
  amount: formatAmount(hold.amount, currency),
  captured: formatAmount(hold.captured, currency),
});

export async function getHold(ctx: Context, holdId: string) {
  const hold = found((await ctx.db.select().from(holds).where(eq(holds.id, holdId)))[0], "hold");
  return showHold(hold, (await readWallet(ctx, hold.walletId)).currency);
}

export const holdFilter = z.object({ id, status: z.enum(HOLD_STATUSES).default("open"), ...paging });

export async function listHolds(ctx: Context, { id: walletId, status, cursor, limit }: z.infer<typeof holdFilter>) {
  const { currency } = await readWallet(ctx, walletId);
  const rows = await ctx.db
    .select()
    .from(holds)
    .where(and(eq(holds.walletId, walletId), eq(holds.status, status), olderThan(holds.id, cursor)))
    .orderBy(desc(holds.id))
    .limit(limit + 1);
  return toPage(
    rows.map((hold) => showHold(hold, currency)),
    limit,
    (hold) => hold.id,
  );
}
