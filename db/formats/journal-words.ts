// The lists of words of a general ledger's journal. Pages import them, and so they are kept apart from the schemas.
import { ACCOUNTS, TRANSFER_KINDS } from "../ledger-words";

/** Quittance's ledger never adds currencies together, so the last two exist only in the general ledger. */
export const JOURNAL_ACCOUNTS = [...ACCOUNTS, "exchange_gains", "exchange_losses"] as const;
export type JournalAccount = (typeof JOURNAL_ACCOUNTS)[number];

export const JOURNAL_MOVEMENTS = [...TRANSFER_KINDS, "revaluation"] as const;
export type JournalMovement = (typeof JOURNAL_MOVEMENTS)[number];

export const JOURNAL_FORMATS = ["xero", "quickbooks", "datev", "plain"] as const;
export type JournalFormat = (typeof JOURNAL_FORMATS)[number];

export const GROUPINGS = ["month", "day", "payout"] as const;
export type Grouping = (typeof GROUPINGS)[number];

export const PLAIN_COLUMNS = [
  "journal",
  "day",
  "title",
  "code",
  "name",
  "taxCode",
  "debit",
  "credit",
  "amount",
  "currency",
  "description",
  "account",
  "movement",
  "source",
  "originalAmount",
  "originalCurrency",
  "rate",
  "rateOrigin",
] as const;
export type PlainColumn = (typeof PLAIN_COLUMNS)[number];

export const USUAL_COLUMNS: PlainColumn[] = ["journal", "day", "code", "name", "debit", "credit", "description"];

export const PUBLISHERS = ["ecb", "nbp"] as const;
export type Publisher = (typeof PUBLISHERS)[number];

/** The accounts that can hold money which is owed, by or to the company. */
export const REVALUABLE = ["provider_balance", "reserves", "financing", "wallets", "bank", "collections"] as const;
