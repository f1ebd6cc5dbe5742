import { integer, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../columns";
import type { Mapping } from "../formats/mapping/schema";
import { users } from "./people";
import { sources } from "./sources";

/** Every mapping that a configurable source has had. The current one is also in the source's settings. */
export const mappingVersions = pgTable(
  "mapping_versions",
  {
    sourceId: integer()
      .notNull()
      .references(() => sources.id),
    version: integer().notNull(),
    mapping: json().$type<Mapping>().notNull(),
    savedAt: instant().notNull(),
    /** Null, with the reason, for the mapping that the source was added with. */
    userId: uuid().references(() => users.id),
    reason: text(),
  },
  (table) => [primaryKey({ columns: [table.sourceId, table.version] })],
);
