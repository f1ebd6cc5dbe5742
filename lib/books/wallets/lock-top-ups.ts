import { eq } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { topUps, type TopUp } from "@/db/schema/wallets-top-ups";
import type { Context, Transaction } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import type { LockedWallet } from "./locked/locked-wallet";
import { changeWallet } from "./save";

export async function readTopUp(ctx: Context, key: string): Promise<TopUp> {
  const [topUp] = await ctx.db.select().from(topUps).where(eq(topUps.id, key));
  return found(topUp, "top-up");
}

/** Locks top-ups by key. Their wallets must be locked already. */
export async function lockTopUps(tx: Transaction, keys: (string | null)[]): Promise<Map<string | null, TopUp>> {
  if (keys.every((key) => key === null)) return new Map();
  const rows = await tx.db.select().from(topUps).where(isAnyOf(topUps.id, keys)).for("no key update");
  return new Map(rows.map((topUp) => [topUp.id, topUp]));
}

/** Lets `change` work on the top-up as it now is, with its wallet locked. */
export const changeTopUp = <Result>(
  ctx: Context,
  { id, walletId }: Pick<TopUp, "id" | "walletId">,
  change: (locked: LockedWallet, topUp: TopUp, tx: Transaction) => Result | Promise<Result>,
) =>
  changeWallet(ctx, walletId, async (locked, tx) =>
    change(locked, found((await lockTopUps(tx, [id])).get(id), "top-up"), tx),
  );
