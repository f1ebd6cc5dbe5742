import { eq, sql } from "drizzle-orm";
import { z } from "zod";
import { accountRule, type AccountRule } from "@/db/formats/general-ledger";
import { JOURNAL_ACCOUNTS, JOURNAL_MOVEMENTS, type JournalAccount } from "@/db/formats/journal-words";
import { accountCodes } from "@/db/schema/months";
import { sources } from "@/db/schema/sources";
import { currency, sourceSlug } from "@/lib/kernel/api/fields";
import type { Context, Transaction } from "@/lib/kernel/context";
import { ledgerLabel } from "@/lib/registers/ledger/labels";
import { findSource } from "@/lib/registers/sources/find";
import { accountKey } from "./account-fields";

const MEANINGS: Record<JournalAccount, string> = {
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
  exchange_gains: "What conversions and revaluations gained. Only in journals for the general ledger.",
  exchange_losses: "What they lost.",
};

export const accountView = accountRule.extend({ meaning: z.string() });

/** The rows that have something set. */
export function readAccountRules(ctx: Context): Promise<AccountRule[]> {
  const { account, currency, movement, code, name, taxCode } = accountCodes;
  return ctx.db
    .select({ account, source: sources.slug, currency, movement, code, name, taxCode })
    .from(accountCodes)
    .leftJoin(sources, eq(sources.id, accountCodes.sourceId))
    .orderBy(account, sources.slug, currency, movement);
}

const UNSET = { source: null, currency: null, movement: null, code: null, name: null, taxCode: null };

/** Each account and each source's provider balance, set or not, and every narrower row that is set. */
export async function listAccounts(ctx: Context): Promise<z.infer<typeof accountView>[]> {
  const all = await ctx.db.select().from(sources).orderBy(sources.slug);
  const rows: AccountRule[] = [
    ...JOURNAL_ACCOUNTS.map((account) => ({ ...UNSET, account })),
    ...all.map(({ slug }) => ({ ...UNSET, account: "provider_balance" as const, source: slug })),
    ...(await readAccountRules(ctx)),
  ];
  function meaningOf({ account, source, currency, movement }: AccountRule): string {
    const name = all.find(({ slug }) => slug === source)?.name;
    if (account === "provider_balance" && name && !currency && !movement) return `What ${name} holds for you.`;
    const only = [name, currency, movement && ledgerLabel(movement)].filter(Boolean);
    return only.length > 0 ? `Only for ${only.join(", ")}.` : MEANINGS[account];
  }
  return [...new Map(rows.map((row) => [accountKey(row), row])).values()]
    .sort((a, b) => JOURNAL_ACCOUNTS.indexOf(a.account) - JOURNAL_ACCOUNTS.indexOf(b.account))
    .map((row) => ({ ...row, meaning: meaningOf(row) }));
}

const setting = (maxChars: number) =>
  z
    .string()
    .trim()
    .max(maxChars)
    .refine((text) => !/[\p{Cc}\p{Surrogate}]/u.test(text), "must be one line of text")
    .optional();

export const codeChange = z.object({
  account: z.enum(JOURNAL_ACCOUNTS),
  source: sourceSlug.optional(),
  currency: currency.optional(),
  movement: z.enum(JOURNAL_MOVEMENTS).optional(),
  code: setting(64).describe("Empty removes it, and absent keeps it."),
  name: setting(200).describe("Likewise. A sub-account in QuickBooks is Parent:Child."),
  taxCode: setting(50).describe("Likewise. A tax rate's name in Xero, or a tax key in DATEV."),
});

export async function setCode(tx: Transaction, change: z.infer<typeof codeChange>): Promise<void> {
  const { account, source, currency, movement } = change;
  const sourceId = source ? (await findSource(tx, source)).id : null;
  const stored = (text: string | undefined) => (text === "" ? null : text);
  const values = { account, code: stored(change.code), name: stored(change.name), taxCode: stored(change.taxCode) };
  const target = [accountCodes.account, accountCodes.sourceId, accountCodes.currency, accountCodes.movement];
  await tx.db
    .insert(accountCodes)
    .values({ ...values, sourceId, currency, movement })
    .onConflictDoUpdate({ target, set: values });
  await tx.db.delete(accountCodes).where(sql`coalesce(code, name, tax_code) is null`);
}
