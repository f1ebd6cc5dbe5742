// A month as the general ledger gets it, and the choices that shape it.
import { z } from "zod";
import { JOURNAL_ACCOUNTS, JOURNAL_MOVEMENTS, PUBLISHERS, REVALUABLE } from "./journal-words";

export const rateRule = z.object({
  rateSource: z.enum(PUBLISHERS).describe("Whose reference rates value what no provider converted."),
  rateDay: z.enum(["same_day", "day_before"]).describe("The rate in force on the day, or the last one before it."),
});
export type RateRule = z.infer<typeof rateRule>;

export const fileSettings = z.object({
  xeroTaxRate: z.string().trim().min(1, "must not be empty").max(50).describe("For accounts without a tax code."),
  quickbooksDates: z.enum(["month_first", "day_first"]),
  datevAdviser: z.int().min(1001).max(9_999_999).nullable(),
  datevClient: z.int().min(1).max(99_999).nullable(),
  datevAccountLength: z.int().min(4).max(8),
  datevYearStart: z.int().min(1).max(12).describe("The month in which the fiscal year begins."),
});
export type FileSettings = z.infer<typeof fileSettings>;

export const journalSettings = z.object({
  ...rateRule.shape,
  ...fileSettings.shape,
  fetchRates: z.boolean().describe("Whether Quittance calls the publisher for the rates that it lacks."),
  ratesUrl: z.string().max(500).nullable().describe("A mirror's address, in place of the publisher's host."),
  revalued: z.array(z.enum(REVALUABLE)).max(20).describe("Their foreign balances are revalued at each month's end."),
  firstMonth: z.string().nullable().describe("Earlier months get no journal, and need no rates."),
});
export type JournalSettings = z.infer<typeof journalSettings>;

/** The row holds only what was chosen. */
export const chosenSettings = journalSettings.partial();

export const accountRule = z.object({
  account: z.enum(JOURNAL_ACCOUNTS),
  source: z.string().nullable().describe("Set if the row is for this source only."),
  currency: z.string().nullable().describe("Likewise."),
  movement: z.enum(JOURNAL_MOVEMENTS).nullable().describe("Likewise."),
  code: z.string().nullable().describe("A narrower row with no code and no name has those of the wider one."),
  name: z.string().nullable(),
  taxCode: z.string().nullable(),
});
export type AccountRule = z.infer<typeof accountRule>;

/** All the money that moves one way between two accounts. A reversal is a negative amount in the same flow. */
const flow = z.object({
  movement: z.enum(JOURNAL_MOVEMENTS),
  debit: z.enum(JOURNAL_ACCOUNTS),
  credit: z.enum(JOURNAL_ACCOUNTS),
  source: z.string().nullable(),
  currency: z.string(),
});
export type Flow = z.infer<typeof flow>;

/** A flow's money of one day, at one rate. `amount` is in its own currency, and `value` in whole home cents. */
const posting = flow.extend({
  day: z.string(),
  amount: z.string(),
  value: z.string(),
  rate: z.string().nullable(),
  rateOrigin: z.string().nullable(),
  /** The month that it belongs to, if it arrived after that month's close. */
  belongsTo: z.string().nullable(),
  /** The id of the deposit that carried it. */
  deposit: z.string().nullable(),
});
export type Posting = z.infer<typeof posting>;

/** A flow since the journals began. What is carried into the next month is `exact` less `posted`. */
const runningTotal = flow.extend({ amount: z.string(), exact: z.string(), posted: z.string() });

const deposit = z.object({ id: z.string(), source: z.string(), reference: z.string(), day: z.string() });
export type Deposit = z.infer<typeof deposit>;

export const valuation = z.object({
  currency: z.string(),
  postings: z.array(posting),
  deposits: z.array(deposit),
  totals: z.array(runningTotal),
});
export type Valuation = z.infer<typeof valuation>;

export const presentation = z.object({ accounts: z.array(accountRule), settings: fileSettings });
export type Presentation = z.infer<typeof presentation>;
