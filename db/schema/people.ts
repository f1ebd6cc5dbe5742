import { boolean, check, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { bytes, instant, oneOf } from "../columns";

export const PERSON_ROLES = ["admin", "finance", "support", "viewer"] as const;
export const ROLES = [...PERSON_ROLES, "app"] as const;
export type Role = (typeof ROLES)[number];

export const users = pgTable(
  "users",
  {
    id: uuid().primaryKey(),
    email: text().notNull().unique(),
    name: text().notNull(),
    role: text({ enum: PERSON_ROLES }).notNull(),
    emailVerified: boolean().notNull().default(false),
    image: text(),
    createdAt: instant().notNull(),
    updatedAt: instant().notNull(),
    /** A removed user keeps their row, since history names them. */
    removedAt: instant(),
  },
  (table) => [check("users_role", oneOf(table.role, PERSON_ROLES))],
);

export const apiKeys = pgTable("api_keys", {
  id: uuid().primaryKey(),
  userId: uuid()
    .notNull()
    .references(() => users.id),
  name: text().notNull(),
  role: text({ enum: ROLES }).notNull(),
  hash: bytes().notNull().unique(),
  createdAt: instant().notNull(),
  revokedAt: instant(),
});

export const auditLog = pgTable("audit_log", {
  id: uuid().primaryKey(),
  at: instant().notNull(),
  userId: uuid().references(() => users.id),
  keyId: uuid().references(() => apiKeys.id),
  action: text().notNull(),
  subject: text(),
  reason: text(),
  details: text(),
});
