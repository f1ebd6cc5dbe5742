import { desc, eq } from "drizzle-orm";
import { WALLET_STATES, wallets } from "@/db/schema/wallets";
import { topUps } from "@/db/schema/wallets-top-ups";
import { priced } from "./hit";
import { anyOf, isExact, startingWith, type Finder } from "./match";

export const findWallets: Finder = async (ctx, query) => {
  const rows = await ctx.db
    .select()
    .from(wallets)
    .where(anyOf(wallets, query, ...startingWith(wallets, wallets.reference, query)))
    .orderBy(desc(wallets.id));
  return rows.map(({ id, reference, attention, balance, held, currency, mode, lastEntryAt }) => ({
    kind: "wallet",
    id,
    title: reference,
    detail: "The amount is its available balance.",
    status: WALLET_STATES[attention] ?? null,
    ...priced(balance - held, currency),
    mode,
    at: lastEntryAt,
    page: `/wallets/${id}`,
    exact: isExact(query, id, reference),
  }));
};

export const findTopUps: Finder = async (ctx, query) => {
  if (!query.id) return [];
  const rows = await ctx.db
    .select({ topUp: topUps, reference: wallets.reference, mode: wallets.mode })
    .from(topUps)
    .innerJoin(wallets, eq(wallets.id, topUps.walletId))
    .where(eq(topUps.id, query.id));
  return rows.map(({ topUp, reference, mode }) => ({
    kind: "top_up",
    id: topUp.id,
    title: topUp.id,
    detail: `${topUp.credited ? "Credited" : "Not credited"} to the wallet ${reference}.`,
    status: topUp.status,
    ...priced(topUp.amount, topUp.currency),
    mode,
    at: topUp.openedAt,
    page: `/wallets/${topUp.walletId}?topUp=${topUp.id}`,
    exact: true,
  }));
};
