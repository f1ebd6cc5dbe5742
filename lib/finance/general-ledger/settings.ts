import { sql } from "drizzle-orm";
import { z } from "zod";
import { chosenSettings, fileSettings, journalSettings } from "@/db/formats/general-ledger";
import type { JournalSettings, Presentation } from "@/db/formats/general-ledger";
import { lockNames } from "@/db/locks";
import { journalEditions, journalSetup } from "@/db/schema/general-ledger";
import { readAccountRules } from "@/lib/finance/reports/accounts";
import { month } from "@/lib/kernel/api/fields";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context, Transaction } from "@/lib/kernel/context";
import { checkUrl } from "@/lib/kernel/network/guard";
import { found, Refusal } from "@/lib/kernel/refusal";

const DEFAULTS: JournalSettings = {
  rateSource: "ecb",
  rateDay: "same_day",
  fetchRates: false,
  ratesUrl: null,
  // `bank` only ever grows here, and `collections` holds sales, so neither is a balance unless the company says so.
  revalued: ["provider_balance", "reserves", "financing", "wallets"],
  firstMonth: null,
  xeroTaxRate: "Tax Exempt",
  quickbooksDates: "month_first",
  datevAdviser: null,
  datevClient: null,
  datevAccountLength: 4,
  datevYearStart: 1,
};

export const NO_HOME_CURRENCY = "The company has no home currency yet. An admin chooses it under Settings.";

export async function requireHomeCurrency(ctx: Context): Promise<string> {
  const { homeCurrency } = await readCompany(ctx);
  if (!homeCurrency) throw new Refusal(409, NO_HOME_CURRENCY);
  return homeCurrency;
}

export const settingsView = journalSettings.extend({
  fetchedAt: z.date().nullable().describe("When the publisher was last asked for rates."),
  fetchError: z.string().nullable().describe("Why that failed."),
});

export async function readSettings(ctx: Context): Promise<z.infer<typeof settingsView>> {
  const [row] = await ctx.db.select().from(journalSetup);
  const { settings, fetchedAt, fetchError } = found(row, "set-up of the journal");
  return { ...DEFAULTS, ...settings, fetchedAt, fetchError };
}

/** The accounts and the files' settings as they are now. */
export const readPresentation = async (ctx: Context): Promise<Presentation> => ({
  accounts: await readAccountRules(ctx),
  settings: fileSettings.parse(await readSettings(ctx)),
});

/** Months are fixed one at a time, since each begins where the one before ended. */
export const lockEditions = (tx: Transaction): Promise<void> => lockNames(tx.db, ["journal editions"]);

export const settingsChange = chosenSettings.extend({ firstMonth: month.nullable().optional() });

export async function changeSettings(tx: Transaction, changes: z.infer<typeof settingsChange>): Promise<void> {
  await lockEditions(tx);
  const before = await readSettings(tx);
  if (changes.ratesUrl) checkUrl(tx, changes.ratesUrl, "live");
  if (changes.firstMonth !== undefined && changes.firstMonth !== before.firstMonth) {
    const [fixed] = await tx.db.select({ month: journalEditions.month }).from(journalEditions).limit(1);
    if (fixed) throw new Refusal(409, `firstMonth: cannot change, since the journal of ${fixed.month} is fixed`);
  }
  const asksAnew = [changes.rateSource, changes.ratesUrl, changes.fetchRates].some((value) => value !== undefined);
  await tx.db.update(journalSetup).set({
    settings: sql`(settings::jsonb || ${JSON.stringify(changes)}::text::jsonb)::json`,
    ...(asksAnew && { fetchedAt: null, fetchError: null }),
  });
}
