// A month's reports, as the API gives them and as the close keeps them.
import { z } from "zod";
import { MODES } from "../columns";
import { ACCOUNTS, TRANSFER_KINDS } from "../ledger-words";
import { FIGURE_ORIGINS, PAYOUT_STATUSES } from "./words";

export const trialBalanceRow = z.object({
  code: z.string().nullable(),
  account: z.enum(ACCOUNTS),
  source: z.string().nullable().describe("For `provider_balance`."),
  mode: z.enum(MODES),
  currency: z.string(),
  debit: z.string(),
  credit: z.string(),
});

export const providerBalanceRow = z.object({
  source: z.string(),
  name: z.string(),
  mode: z.enum(MODES),
  currency: z.string(),
  opening: z.string(),
  payments: z.string(),
  refunds: z.string(),
  disputes: z.string(),
  fees: z.string(),
  payouts: z.string(),
  conversions: z.string().describe("Added: negative in the currency that left."),
  other: z.string().describe("Added: adjustments, write-offs and an opening balance recorded in this month."),
  closing: z.string().describe("opening + payments - refunds - disputes - fees - payouts + conversions + other"),
  providerBalance: z.string().nullable().describe("The provider's own figure for the month's end."),
  difference: z.string().nullable().describe("closing - providerBalance"),
  origin: z.enum(FIGURE_ORIGINS).nullable(),
  evidence: z.string().nullable(),
  fileId: z.string().nullable(),
});

export const walletRollRow = z.object({
  mode: z.enum(MODES),
  currency: z.string(),
  opening: z.string(),
  topUps: z.string().describe("Automatic top-ups, and payments made to a wallet."),
  credits: z.string().describe("Granted credits and imported opening balances."),
  usage: z.string(),
  charges: z.string(),
  refunds: z.string().describe("Taken back after a refund or a dispute."),
  closing: z.string().describe("opening + topUps + credits - usage - charges - refunds, from the ledger."),
  sumOfWallets: z.string().describe("From each wallet's own statement."),
  difference: z.string(),
});

export const dailyJournalRow = z.object({
  day: z.string(),
  kind: z.enum(TRANSFER_KINDS),
  ...trialBalanceRow.shape,
  transfers: z.int(),
});

export const cashRow = z.object({
  place: z.enum(["provider", "in_transit", "bank"]),
  name: z.string().describe("Of the source or the bank account."),
  source: z.string().nullable(),
  accountId: z.string().nullable(),
  mode: z.enum(MODES),
  currency: z.string(),
  balance: z.string().nullable().describe("Null for a bank account whose statements do not tell."),
  coveredThrough: z.string().nullable().describe("For a bank account, the day that its balance is of."),
});

export const monthPayoutRow = z.object({
  id: z.string(),
  externalId: z.string(),
  source: z.string(),
  mode: z.enum(MODES),
  status: z.enum(PAYOUT_STATUSES),
  sentOn: z.string(),
  expectedOn: z.string(),
  arrivedOn: z.string().nullable(),
  account: z.string().nullable().describe("The bank account that shows it."),
  currency: z.string(),
  amount: z.string(),
  inTransit: z.string().describe("At the month's end."),
});

export const bankLooseEndRow = z.object({
  kind: z.enum(["unmatched_lines", "days_without_statement"]),
  account: z.string().nullable(),
  currency: z.string(),
  firstDay: z.string(),
  lastDay: z.string(),
  lines: z.int().nullable(),
  amount: z.string().nullable().describe("Of the lines. Credits and debits both add to it."),
});

export const monthReports = z.object({
  trialBalance: z.array(trialBalanceRow),
  providerBalances: z.array(providerBalanceRow),
  walletRollForward: z.array(walletRollRow),
  dailyJournal: z.array(dailyJournalRow),
  cash: z.array(cashRow),
  payouts: z.array(monthPayoutRow),
  bankLooseEnds: z.array(bankLooseEndRow),
});
export type Reports = z.infer<typeof monthReports>;
export type ReportName = keyof Reports;

/** A month that release 0.1.0 closed has no reports on the bank. */
export const keptReports = z.record(
  z.enum(MODES),
  monthReports.partial({ cash: true, payouts: true, bankLooseEnds: true }),
);
export type KeptReports = z.infer<typeof keptReports>;
