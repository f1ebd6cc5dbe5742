import { index, integer, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { bytes, instant } from "../columns";
import { sources } from "./sources";

/** A provider's retries of one request share a row, which has the headers of the latest. */
export const rejections = pgTable(
  "rejections",
  {
    id: uuid().primaryKey(),
    sourceId: integer()
      .notNull()
      .references(() => sources.id),
    digest: text().notNull(),
    /** What the request says of itself, which nothing vouches for. */
    externalId: text(),
    type: text(),
    firstReceivedAt: instant().notNull(),
    receivedAt: instant().notNull(),
    tries: integer().notNull(),
    cause: text().notNull(),
    /** The cause without its figures. */
    fault: text().notNull(),
    /** Of the headers and the body together, in bytes. */
    size: integer().notNull(),
    /** Sealed, since a header may be the very token that the source should have had. */
    sealedHeaders: bytes().notNull(),
    body: bytes().notNull(),
  },
  (table) => [
    index("rejections_by_source").on(table.sourceId, table.id),
    unique("rejections_one_per_request").on(table.sourceId, table.digest),
  ],
);

export type Rejection = typeof rejections.$inferSelect;

/** Rejected requests by the hour, whether or not they were kept. */
export const rejectionTotals = pgTable(
  "rejection_totals",
  {
    sourceId: integer().notNull(),
    hour: instant().notNull(),
    count: integer().notNull(),
    /** How many requests were not stored, or were pushed out in this hour, because of the cap. */
    dropped: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.sourceId, table.hour] })],
);
