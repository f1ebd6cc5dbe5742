import { and, eq, isNull } from "drizzle-orm";
import { z } from "zod";
import { ACCOUNTS, type Account } from "@/db/schema/ledger";
import { accountCodes } from "@/db/schema/months";
import { sources } from "@/db/schema/sources";
import { sourceSlug } from "@/lib/kernel/api/fields";
import type { Context, Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { findSource } from "@/lib/registers/sources/find";

const MEANINGS: Record<Account, string> = {
  provider_balance: "What providers hold for you.",
  bank: "What providers have paid out to you.",
  conversions: "What left one currency and arrived in another.",
  reserves: "What providers hold back, outside the balance that they pay out.",
  financing: "Loans and advances from providers, less what was paid back.",
  connected_accounts: "What you passed on to the sellers on your platform.",
  platform_earnings: "What you charged the sellers on your platform.",
  collections: "Payments, net of refunds and disputes, that no invoice or wallet has taken.",
  invoices_settled: "Payments allocated to invoices.",
  wallets: "Prepaid balances, which you owe to customers.",
  revenue: "Usage and recurring charges taken from wallets.",
  fees: "What providers charged.",
  opening_balances: "Balances brought in from before these books.",
  granted_credits: "Credit given to wallets without payment.",
  adjustments: "Corrections by finance or by a provider.",
  write_offs: "Money given up as lost.",
};

export const accountView = z.object({
  account: z.enum(ACCOUNTS),
  source: z.string().nullable().describe("Set for one source's part of `provider_balance`."),
  code: z.string().nullable().describe("A source without one has the account's."),
  meaning: z.string(),
});

export async function listAccounts(ctx: Context): Promise<z.infer<typeof accountView>[]> {
  const codes = await ctx.db.select().from(accountCodes);
  const all = await ctx.db.select().from(sources).orderBy(sources.slug);
  const codeOf = (account: Account, sourceId: number | null) =>
    codes.find((row) => row.account === account && row.sourceId === sourceId)?.code ?? null;
  return ACCOUNTS.flatMap((account) => [
    { account, source: null, code: codeOf(account, null), meaning: MEANINGS[account] },
    ...(account === "provider_balance" ? all : []).map(({ id, slug, name }) => ({
      account,
      source: slug,
      code: codeOf(account, id),
      meaning: `What ${name} holds for you.`,
    })),
  ]);
}

export const codeChange = z.object({
  account: z.enum(ACCOUNTS),
  source: sourceSlug.optional(),
  code: z.string().trim().max(64).describe("Empty removes it."),
});

export async function setCode(tx: Transaction, { account, source, code }: z.infer<typeof codeChange>): Promise<void> {
  if (source && account !== "provider_balance")
    throw new Refusal(400, "source: only provider_balance has a code for each source");
  const sourceId = source ? (await findSource(tx, source)).id : null;
  if (code) {
    await tx.db
      .insert(accountCodes)
      .values({ account, sourceId, code })
      .onConflictDoUpdate({ target: [accountCodes.account, accountCodes.sourceId], set: { code } });
    return;
  }
  const ofSource = sourceId === null ? isNull(accountCodes.sourceId) : eq(accountCodes.sourceId, sourceId);
  await tx.db.delete(accountCodes).where(and(eq(accountCodes.account, account), ofSource));
}
