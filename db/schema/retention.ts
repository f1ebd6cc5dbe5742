import { sql } from "drizzle-orm";
import { boolean, check, index, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { bytes, instant } from "../columns";
import { notifications } from "./inbox";
import { users } from "./people";
import { sources } from "./sources";

/** A source without a row keeps its bodies for good. */
export const retentionPolicies = pgTable(
  "retention_policies",
  {
    sourceId: integer()
      .primaryKey()
      .references(() => sources.id),
    days: integer().notNull(),
    /** Every body with an id below this has expired, or is in `bodies_to_drop`. */
    sweptBefore: uuid().notNull(),
  },
  (table) => [check("retention_policies_days", sql`${table.days} > 0`)],
);

/** One request to forget one customer. */
export const erasures = pgTable("erasures", {
  id: uuid().primaryKey(),
  userId: uuid()
    .notNull()
    .references(() => users.id),
  reason: text().notNull(),
  requestedAt: instant().notNull(),
  /** Kept only while bodies are being searched for it. */
  sealedEmail: bytes(),
  /** Likewise; a JSON list. */
  sealedReferences: bytes(),
  searchedThrough: uuid().notNull(),
  /** What came later is not searched. Null is the time of the request. */
  searchUntil: instant(),
  /** Requests were held when it was made. Any of them may turn out to be the customer's, so it searches twice. */
  hasHeld: boolean().notNull().default(false),
  /** Its first search has ended, and the second waits until those requests are believed or rejected. */
  awaitsHeld: boolean().notNull().default(false),
  /** Null until the inbox has been searched. */
  filesSearchedThrough: uuid(),
  /** The uploaded files that name the customer. */
  filesLeft: uuid().array().notNull().default([]),
  filesUnsearched: integer().notNull().default(0),
  erased: integer().notNull().default(0),
});

/** Bodies that are to go as soon as neither the worker nor an open exception needs them. */
export const bodiesToDrop = pgTable(
  "bodies_to_drop",
  {
    notificationId: uuid()
      .primaryKey()
      .references(() => notifications.id),
    /** Null if it has merely expired. */
    erasureId: uuid().references(() => erasures.id),
  },
  (table) => [index("bodies_to_drop_by_erasure").on(table.erasureId)],
);
