import { eq } from "drizzle-orm";
import type { Mode } from "@/db/columns";
import {
  bankLooseEndRow,
  cashRow,
  dailyJournalRow,
  monthPayoutRow,
  providerBalanceRow,
  trialBalanceRow,
  walletRollRow,
  type ReportName,
  type Reports,
} from "@/db/formats/month-reports";
import { closings } from "@/db/schema/months";
import { readBankLooseEnds, readCash, readMonthPayouts } from "@/lib/finance/reports/cash";
import { readDailyJournal } from "@/lib/finance/reports/daily-journal";
import { readProviderBalances } from "@/lib/finance/reports/provider-balances";
import type { Scope } from "@/lib/finance/reports/scope";
import { readTrialBalance } from "@/lib/finance/reports/trial-balance";
import { readWalletRoll } from "@/lib/finance/reports/wallet-balances";
import { periodOf } from "@/lib/kernel/calendar/months";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";

export const REPORT_ROWS = {
  trialBalance: trialBalanceRow,
  providerBalances: providerBalanceRow,
  walletRollForward: walletRollRow,
  dailyJournal: dailyJournalRow,
  cash: cashRow,
  payouts: monthPayoutRow,
  bankLooseEnds: bankLooseEndRow,
};

const READERS: { [Name in ReportName]: (ctx: Context, scope: Scope) => Promise<Reports[Name]> } = {
  trialBalance: (ctx, { lastDay, mode }) => readTrialBalance(ctx, lastDay, mode),
  providerBalances: readProviderBalances,
  walletRollForward: readWalletRoll,
  dailyJournal: readDailyJournal,
  cash: readCash,
  payouts: readMonthPayouts,
  bankLooseEnds: readBankLooseEnds,
};

export const workOutReports = async (ctx: Context, scope: Scope): Promise<Reports> => ({
  trialBalance: await READERS.trialBalance(ctx, scope),
  providerBalances: await READERS.providerBalances(ctx, scope),
  walletRollForward: await READERS.walletRollForward(ctx, scope),
  dailyJournal: await READERS.dailyJournal(ctx, scope),
  cash: await READERS.cash(ctx, scope),
  payouts: await READERS.payouts(ctx, scope),
  bankLooseEnds: await READERS.bankLooseEnds(ctx, scope),
});

export async function scopeOf(ctx: Context, { month, mode }: { month: string; mode: Mode }): Promise<Scope> {
  return { ...periodOf(month, (await readCompany(ctx)).timeZone), mode };
}

/** A closed month's report is the one that was signed, with the codes, names and provider's figures of that moment. */
export async function readReport<Name extends ReportName>(
  ctx: Context,
  name: Name,
  input: { month: string; mode: Mode },
): Promise<Reports[Name]> {
  const [closing] = await ctx.db.select().from(closings).where(eq(closings.month, input.month));
  if (!closing) return READERS[name](ctx, await scopeOf(ctx, input));
  const kept: Reports = { cash: [], payouts: [], bankLooseEnds: [], ...closing.reports[input.mode] };
  return kept[name];
}
