import { boolean, check, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { bytes, instant, MODES, oneOf } from "../columns";
import { users } from "./people";

export const sources = pgTable(
  "sources",
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    slug: text().notNull().unique(),
    name: text().notNull(),
    provider: text().notNull(),
    mode: text({ enum: MODES }).notNull(),
    /** The provider's own options, in the shape of its `settings` schema. */
    settings: jsonb().$type<Record<string, unknown>>().notNull(),
    /** Of the empty text, where a provider needs no secret and the source has none. */
    sealedSecret: bytes().notNull(),
    /** Whether any request has verified under the present secret. */
    secretVerified: boolean().notNull().default(false),
    sealedPreviousSecret: bytes(),
    previousSecretUntil: instant(),
    /** JSON: named secrets that are accepted too, as for another currency, each with any API credentials of its own. */
    sealedFurtherKeys: bytes(),
    /** Null means the provider's usual address for the source's mode. */
    apiBaseUrl: text(),
    apiClientId: text(),
    apiPointId: text(),
    sealedApiKey: bytes(),
    supportOwnerId: uuid()
      .notNull()
      .references(() => users.id),
    financeOwnerId: uuid()
      .notNull()
      .references(() => users.id),
    /** What happened before this is history: booked, but it raises no gap, credits no wallet and is not sent on. */
    booksStartAt: instant(),
    /** Its references repeat by design, so none of its payments counts as a double. */
    referencesRepeat: boolean().notNull().default(false),
    archivedAt: instant(),
    createdAt: instant().notNull(),
  },
  (table) => [check("sources_mode", oneOf(table.mode, MODES))],
);

export type Source = typeof sources.$inferSelect;
