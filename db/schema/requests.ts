import { index, pgTable } from "drizzle-orm/pg-core";
import { bytes, instant } from "../columns";

/** What was answered to each request that had an id, so that a repeat gets the same answer and does nothing. */
export const requestReplies = pgTable(
  "request_replies",
  {
    /** A hash of the caller, the request's id, the operation and its input. */
    key: bytes().primaryKey(),
    /** Sealed, since a reply may hold a secret. Null until the request has ended. */
    sealedReply: bytes(),
    createdAt: instant().notNull(),
  },
  (table) => [index("request_replies_by_age").on(table.createdAt)],
);
