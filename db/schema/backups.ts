import { pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../columns";

/** Written just before each dump, so the newest row in a backup describes that backup. */
export const backups = pgTable("backups", {
  id: uuid().primaryKey(),
  takenAt: instant().notNull(),
  /** Lets a restore refuse the wrong secret key before it commits. */
  keyHash: text().notNull(),
});
