// What is kept of a statement's rows, and of what they changed.
import { index, json, pgTable, primaryKey, uuid } from "drizzle-orm/pg-core";
import { bytes, keyText } from "../columns";
import type { Official, PaymentEntry } from "../formats/official";
import type { StatementMapping } from "../formats/statement-mapping";

/** Where each line of a file ended. The rows themselves are read again from the file. */
export const placedLines = pgTable("placed_lines", {
  reconciliationId: uuid().primaryKey(),
  /** With what the source remembered at the time. */
  mapping: json().$type<StatementMapping>().notNull(),
  /** A byte for each line: the id of its bucket in the summary, or 0. */
  places: bytes().notNull(),
});

/** A statement's rows about one payment, where a statement of another period will need them. */
export const listings = pgTable(
  "listings",
  {
    reconciliationId: uuid().notNull(),
    externalId: keyText().notNull(),
    entries: json().$type<PaymentEntry[]>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.reconciliationId, table.externalId] }),
    index("listings_by_payment").on(table.externalId),
  ],
);

/** What a file said of a gap before a later reconciliation stated it again or closed it, so that this can be undone. */
export const replacedGaps = pgTable(
  "replaced_gaps",
  {
    replacedBy: uuid().notNull(),
    gapId: uuid().notNull(),
    reconciliationId: uuid().notNull(),
    official: json().$type<Official>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.replacedBy, table.gapId] }), index("replaced_gaps_by_gap").on(table.gapId)],
);
