import { sql } from "drizzle-orm";
import {
  boolean,
  check,
  date,
  index,
  integer,
  json,
  numeric,
  pgTable,
  primaryKey,
  text,
  uuid,
} from "drizzle-orm/pg-core";
import { bytes, instant } from "../columns";
import { GROUPINGS, JOURNAL_FORMATS, PUBLISHERS } from "../formats/journal-words";
import type { JournalSettings, Presentation, Valuation } from "../formats/general-ledger";
import { users } from "./people";

export const RATE_ORIGINS = [...PUBLISHERS, "own"] as const;
export const RATE_WAYS = ["fetched", "uploaded", "typed"] as const;

/** One row. */
export const journalSetup = pgTable(
  "journal_setup",
  {
    id: boolean().primaryKey().default(true),
    settings: json().$type<Partial<JournalSettings>>().notNull(),
    /** When rates were last asked for, and why that failed. */
    fetchedAt: instant(),
    fetchError: text(),
  },
  (table) => [check("journal_setup_one_row", sql`${table.id}`)],
);

/** As its publisher quotes it: one `base` costs `rate` of `quote`. */
export const exchangeRates = pgTable(
  "exchange_rates",
  {
    day: date().notNull(),
    origin: text({ enum: RATE_ORIGINS }).notNull(),
    base: text().notNull(),
    quote: text().notNull(),
    rate: numeric().notNull(),
    /** NBP's number for its table. */
    tableNumber: text(),
    way: text({ enum: RATE_WAYS }).notNull(),
  },
  (table) => [
    primaryKey({ name: "exchange_rates_pk", columns: [table.day, table.origin, table.base, table.quote] }),
    check("exchange_rates_positive", sql`${table.rate} > 0`),
  ],
);

export type ExchangeRate = typeof exchangeRates.$inferSelect;

/** All that a closed month's files are made from. Append-only: a correction is a further edition. */
export const journalEditions = pgTable(
  "journal_editions",
  {
    month: text().notNull(),
    number: integer().notNull(),
    fixedAt: instant().notNull(),
    fixedBy: uuid()
      .notNull()
      .references(() => users.id),
    reason: text().notNull(),
    valuation: json().$type<Valuation>().notNull(),
    presentation: json().$type<Presentation>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.month, table.number] })],
);

export type JournalEdition = typeof journalEditions.$inferSelect;

/** A file as it was first given out, so that no later release can change a byte of it. Append-only. */
export const journalFiles = pgTable(
  "journal_files",
  {
    month: text().notNull(),
    edition: integer().notNull(),
    /** The format and all else that was asked for. */
    variant: text().notNull(),
    name: text().notNull(),
    content: bytes().notNull(),
  },
  (table) => [primaryKey({ columns: [table.month, table.edition, table.variant] })],
);

/** Each download. Append-only. */
export const journalExports = pgTable(
  "journal_exports",
  {
    id: uuid().primaryKey(),
    at: instant().notNull(),
    userId: uuid()
      .notNull()
      .references(() => users.id),
    month: text().notNull(),
    /** Null for a draft. */
    edition: integer(),
    format: text({ enum: JOURNAL_FORMATS }).notNull(),
    summedBy: text({ enum: GROUPINGS }).notNull(),
    name: text().notNull(),
    sha256: text().notNull(),
  },
  (table) => [index("journal_exports_by_month").on(table.month, table.id)],
);
