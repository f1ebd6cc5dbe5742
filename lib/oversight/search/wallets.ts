import { desc, eq, sql } from "drizzle-orm";
import { arrayOf, isAnyOf } from "@/db/bulk";
import { recurringCharges, WALLET_STATES, wallets } from "@/db/schema/wallets";
import { topUps } from "@/db/schema/wallets-top-ups";
import type { Context } from "@/lib/kernel/context";
import { priced } from "./hit";
import { anyOf, closeAs, closenessOf, matchingTerms, startingWith, type Finder, type Query } from "./match";

/** By wallet, the closest of its recurring charges that match. */
async function matchingCharges(ctx: Context, query: Query) {
  const closeness = query.matches.get("charge");
  if (!closeness) return new Map<string, { reference: string; closeness: number }>();
  const rows = await ctx.db
    .select()
    .from(recurringCharges)
    .where(isAnyOf(recurringCharges.id, [...closeness.keys()]));
  const charges = rows.map((charge) => ({ ...charge, closeness: closenessOf(query, "charge", charge.id) }));
  return new Map(charges.sort((a, b) => b.closeness - a.closeness).map((charge) => [charge.walletId, charge]));
}

export const findWallets: Finder = async (ctx, query) => {
  const charges = await matchingCharges(ctx, query);
  const charged = sql`select unnest(${arrayOf([...charges.keys()], "uuid")})`;
  const starting = startingWith(wallets, wallets.reference, query);
  const rows = await ctx.db
    .select()
    .from(wallets)
    .where(anyOf(wallets, query, matchingTerms(query, "wallet"), charged, ...starting))
    .orderBy(desc(wallets.id));
  return rows.map(({ id, reference, attention, balance, held, currency, mode, lastEntryAt }) => {
    const charge = charges.get(id);
    return {
      kind: "wallet",
      id,
      title: reference,
      detail: `${charge ? `It is charged for ${charge.reference}. ` : ""}The amount is its available balance.`,
      status: WALLET_STATES[attention] ?? null,
      ...priced(balance - held, currency),
      mode,
      at: lastEntryAt,
      page: `/wallets/${id}`,
      ...closeAs(Math.min(closenessOf(query, "wallet", id, reference), charge?.closeness ?? Infinity)),
    };
  });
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
