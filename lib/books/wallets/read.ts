import { and, eq, or, sql } from "drizzle-orm";
import { z } from "zod";
import { sources } from "@/db/schema/sources";
import { WALLET_STATES, wallets, type Wallet, type WalletState } from "@/db/schema/wallets";
import { id, mode } from "@/lib/kernel/api/fields";
import { paging, readCursor, toPage } from "@/lib/kernel/api/paging";
import { hasId, searchText, startsWith } from "@/lib/kernel/api/searching";
import { dayOf } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { name } from "./inputs";
import { showWallet } from "./view";

export async function readWallet(ctx: Context, walletId: string): Promise<Wallet> {
  const [wallet] = await ctx.db.select().from(wallets).where(eq(wallets.id, walletId));
  return found(wallet, "wallet");
}

const withSource = (ctx: Context) =>
  ctx.db
    .select({ wallet: wallets, slug: sources.slug })
    .from(wallets)
    .leftJoin(sources, eq(sources.id, wallets.sourceId));

const todayOf = async (ctx: Context) => dayOf(ctx.now(), (await readCompany(ctx)).timeZone);

export async function getWallet(ctx: Context, walletId: string) {
  const { wallet, slug } = found((await withSource(ctx).where(eq(wallets.id, walletId)))[0], "wallet");
  return showWallet(wallet, slug, await todayOf(ctx));
}

export const walletFilter = z.object({
  q: searchText.optional().describe("A wallet's id, or the start of its reference."),
  reference: name.optional().describe("In full. With `mode`, it finds one wallet at most."),
  mode: mode.optional(),
  state: z.enum(WALLET_STATES).optional(),
  ...paging,
});

const position = z
  .string()
  .transform((text) => text.split("."))
  .pipe(z.tuple([z.string().regex(/^\d$/), id]));
const rankOf = (state: WalletState) => WALLET_STATES.indexOf(state);

/** Wallets that need attention come first. */
export async function listWallets(ctx: Context, filter: z.infer<typeof walletFilter>) {
  const { q, state, cursor, limit } = filter;
  const [rank, lastId] = cursor ? readCursor(cursor, position) : [];
  const rows = await withSource(ctx)
    .where(
      and(
        filter.mode && eq(wallets.mode, filter.mode),
        filter.reference ? eq(wallets.reference, filter.reference) : undefined,
        state && eq(wallets.attention, rankOf(state)),
        q ? or(startsWith(wallets.reference, q), hasId(wallets.id, q)) : undefined,
        cursor ? sql`(${wallets.attention}, ${wallets.id}) > (${rank}::smallint, ${lastId}::uuid)` : undefined,
      ),
    )
    .orderBy(wallets.attention, wallets.id)
    .limit(limit + 1);
  const today = await todayOf(ctx);
  const shown = rows.map(({ wallet, slug }) => showWallet(wallet, slug, today));
  return toPage(shown, limit, (wallet) => `${rankOf(wallet.state)}.${wallet.id}`);
}
