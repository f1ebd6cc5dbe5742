import { index, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { bytes, instant } from "../columns";
import { sources } from "./sources";

export const rejections = pgTable(
  "rejections",
  {
    id: uuid().primaryKey(),
    sourceId: integer()
      .notNull()
      .references(() => sources.id),
    receivedAt: instant().notNull(),
    cause: text().notNull(),
    /** Sealed, since a header may be the very token that the source should have had. */
    sealedHeaders: bytes().notNull(),
    body: bytes().notNull(),
  },
  (table) => [index("rejections_by_source").on(table.sourceId, table.id)],
);
