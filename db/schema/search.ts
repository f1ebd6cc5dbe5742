import { bigint, boolean, index, pgTable, smallint, uuid } from "drizzle-orm/pg-core";
import { keyText } from "../columns";

/** A `charge` is a wallet's recurring one. Of notifications, only those that have raised an exception are here. */
export const SEARCHED_KINDS = ["payment", "invoice", "wallet", "charge", "gap", "notification", "rejection"] as const;
export type SearchedKind = (typeof SEARCHED_KINDS)[number];

/**
 * The texts whose start finds a record. A part of a text is the start of one of its tails, so one B-tree serves all
 * searches, and a common text costs no more than a rare one. A duty derives these rows from the records.
 */
export const searchTerms = pgTable(
  "search_terms",
  {
    recordId: uuid().notNull(),
    /** The lower, the better the record matches a search for the whole term. */
    rank: smallint().notNull(),
    /** Only for those who may see customers. */
    personal: boolean().notNull(),
    kind: keyText().$type<SearchedKind>().notNull(),
    term: keyText().notNull(),
  },
  (table) => [
    index("search_terms_by_term").on(table.kind, table.personal, table.term, table.rank, table.recordId.desc()),
    index("search_terms_by_record").on(table.recordId),
  ],
);

/** Records whose terms are out of date. Triggers append to it, which is all that the search costs a booking. */
export const searchQueue = pgTable("search_queue", {
  seq: bigint({ mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
  recordId: uuid().notNull(),
  kind: keyText().$type<SearchedKind>().notNull(),
});

/** Has one row while payments from before an upgrade have yet to gain the details that their kept bodies hold. */
export const detailBackfill = pgTable("detail_backfill", {
  /** The newest payment that is still to do. */
  nextId: uuid().primaryKey(),
});
