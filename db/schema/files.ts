import { bigint, integer, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { bytes, instant } from "../columns";
import { users } from "./people";

/** Evidence. It is in the database so that one backup holds the books and what they rest on. */
export const files = pgTable("files", {
  id: uuid().primaryKey(),
  name: text().notNull(),
  size: bigint({ mode: "number" }).notNull(),
  sha256: text().notNull(),
  userId: uuid()
    .notNull()
    .references(() => users.id),
  createdAt: instant().notNull(),
});

export type StoredFile = typeof files.$inferSelect;

/** Written before their file's row, whose hash they make, so their foreign key is a deferred one in the rules. */
export const fileChunks = pgTable(
  "file_chunks",
  { fileId: uuid().notNull(), number: integer().notNull(), content: bytes().notNull() },
  (table) => [primaryKey({ columns: [table.fileId, table.number] })],
);
