import { date, index, integer, json, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { instant, money } from "../columns";
import type { KeptReconciliations, SignOff } from "../formats/closing";
import type { ReportedGap } from "../formats/gaps";
import { JOURNAL_ACCOUNTS, JOURNAL_MOVEMENTS } from "../formats/journal-words";
import type { KeptReports } from "../formats/month-reports";
import { FIGURE_ORIGINS } from "../formats/words";
import { files } from "./files";
import { users } from "./people";
import { sources } from "./sources";

export { FIGURE_ORIGINS } from "../formats/words";

/** A closed month. Append-only, so what was signed cannot be edited. */
export const closings = pgTable("closings", {
  /** Written as 2026-12. */
  month: text().primaryKey(),
  closedAt: instant().notNull(),
  closedBy: uuid()
    .notNull()
    .references(() => users.id),
  signOff: json().$type<SignOff>().notNull(),
  /** By mode, as they stood at the close. */
  reports: json().$type<KeptReports>().notNull(),
  /** The report of each reconciliation of the month, by its id, likewise. */
  reconciliations: json().$type<KeptReconciliations>().notNull(),
});

/** The gaps of a closed month's unsigned reconciliations, as they stood at the close. Append-only. */
export const keptGaps = pgTable(
  "kept_gaps",
  {
    month: text().notNull(),
    reconciliationId: uuid().notNull(),
    gapId: uuid().notNull(),
    gap: json().$type<ReportedGap>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.month, table.reconciliationId, table.gapId] })],
);

/** The exceptions in a closed month's pack, likewise, since one that recurs is described anew. */
export const keptExceptions = pgTable(
  "kept_exceptions",
  {
    month: text().notNull(),
    exceptionId: uuid().notNull(),
    kind: text().notNull(),
    cause: text().notNull(),
    currency: text(),
    amount: money(),
  },
  (table) => [primaryKey({ columns: [table.month, table.exceptionId] })],
);

/** What a provider says its balance was at the end of a day. Append-only; the latest counts. */
export const providerFigures = pgTable(
  "provider_figures",
  {
    id: uuid().primaryKey(),
    sourceId: integer()
      .notNull()
      .references(() => sources.id),
    day: date().notNull(),
    currency: text().notNull(),
    amount: money().notNull(),
    origin: text({ enum: FIGURE_ORIGINS }).notNull(),
    evidence: text(),
    fileId: uuid().references(() => files.id),
  },
  (table) => [index("provider_figures_by_day").on(table.day, table.sourceId)],
);

/** Where each account is in the company's general ledger, in all or for one source, currency or movement. */
export const accountCodes = pgTable(
  "account_codes",
  {
    account: text({ enum: JOURNAL_ACCOUNTS }).notNull(),
    sourceId: integer().references(() => sources.id),
    currency: text(),
    movement: text({ enum: JOURNAL_MOVEMENTS }),
    code: text(),
    name: text(),
    taxCode: text(),
  },
  (table) => [
    unique("account_codes_one_each")
      .on(table.account, table.sourceId, table.currency, table.movement)
      .nullsNotDistinct(),
  ],
);
