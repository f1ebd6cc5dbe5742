import { boolean, index, integer, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { bytes, instant, money } from "../columns";
import { sources } from "./sources";

/** A provider's retries of one request share a row, which has the headers of the first few and of the latest. */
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
    /** How many of its tries a person has set aside as junk. One more try brings it back. */
    dismissedTries: integer().notNull().default(0),
    cause: text().notNull(),
    /** The cause without its figures. */
    fault: text().notNull(),
    /** Of the headers and the body together, in bytes. */
    size: integer().notNull(),
    /** Sealed, since a header may be the very token that the source should have had. */
    sealedHeaders: bytes().notNull(),
    /** Each is a try's time in milliseconds, a space, and its sealed headers in base64. */
    earlierTries: text().array().notNull().default([]),
    body: bytes().notNull(),
    /** It says that money was paid, refunded or disputed; the next two say how much, where that is known. */
    claimsMoney: boolean().notNull().default(false),
    amount: money(),
    currency: text(),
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
