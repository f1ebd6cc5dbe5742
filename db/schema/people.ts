import { sql } from "drizzle-orm";
import { boolean, check, date, index, integer, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { bytes, instant, keyText, MODES, money, oneOf } from "../columns";

/** Where someone's groups give several roles, the first of these wins. */
export const PERSON_ROLES = ["admin", "finance", "support", "auditor", "viewer"] as const;
export const ROLES = [...PERSON_ROLES, "app"] as const;
export type PersonRole = (typeof PERSON_ROLES)[number];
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
    /** Written by better-auth, once a code from their authenticator app has been seen. */
    twoFactorEnabled: boolean().notNull().default(false),
    /** They then come in only through the issuer, where their groups are checked. */
    roleFromGroups: boolean().notNull().default(false),
    /** Of their access, in the company's time zone. */
    lastDay: date(),
  },
  (table) => [
    check("users_role", oneOf(table.role, PERSON_ROLES)),
    check("users_with_work_have_no_last_day", sql`${table.lastDay} is null or ${table.role} in ('auditor', 'viewer')`),
  ],
);

export type User = typeof users.$inferSelect;

const userId = () => uuid().references(() => users.id);

/** A user's password hash, in the shape that better-auth reads. */
export const credentials = pgTable("credentials", {
  id: uuid().primaryKey(),
  userId: userId().notNull().unique(),
  accountId: text().notNull(),
  providerId: text().notNull(),
  password: text().notNull(),
  createdAt: instant().notNull(),
  updatedAt: instant().notNull(),
});

export const SIGN_IN_METHODS = ["password", "passkey", "sso"] as const;
export type SignInMethod = (typeof SIGN_IN_METHODS)[number];

/** Written by better-auth. A token is of no use without the cookie's signature, whose key is not in the database. */
export const sessions = pgTable(
  "sessions",
  {
    id: uuid().primaryKey(),
    userId: userId().notNull(),
    token: text().notNull().unique(),
    expiresAt: instant().notNull(),
    ipAddress: text(),
    userAgent: text(),
    /** Null until Quittance has admitted the session. */
    method: text({ enum: SIGN_IN_METHODS }),
    signedInAt: instant(),
    /** When the issuer last checked the person, which may be long before. Null for any other method. */
    provedAt: instant(),
    createdAt: instant().notNull(),
    updatedAt: instant().notNull(),
  },
  (table) => [index("sessions_by_user").on(table.userId)],
);

export const LINK_PURPOSES = ["set_up", "invitation", "reset"] as const;

/** A one-time link with which a person chooses their password. */
export const joinLinks = pgTable(
  "join_links",
  {
    hash: bytes().primaryKey(),
    purpose: text({ enum: LINK_PURPOSES }).notNull(),
    /** Null where the link creates the first admin. */
    userId: userId(),
    expiresAt: instant().notNull(),
  },
  (table) => [check("join_links_name_a_user", sql`${table.userId} is not null or ${table.purpose} = 'set_up'`)],
);

/** Recent wrong passwords or codes, for one account or from one address. */
export const passwordTries = pgTable("password_tries", {
  name: text().primaryKey(),
  count: integer().notNull(),
  until: instant().notNull(),
});

export const apiKeys = pgTable(
  "api_keys",
  {
    id: uuid().primaryKey(),
    userId: userId().notNull(),
    name: text().notNull(),
    role: text({ enum: ROLES }).notNull(),
    hash: bytes().notNull().unique(),
    /** The key's last characters, to tell which one a program holds. Null for a key that came from the settings. */
    ending: text(),
    createdAt: instant().notNull(),
    lastUsedAt: instant(),
    revokedAt: instant(),
    expiresAt: instant(),
  },
  (table) => [check("api_keys_role", oneOf(table.role, ROLES))],
);

export const auditLog = pgTable(
  "audit_log",
  {
    id: uuid().primaryKey(),
    at: instant().notNull(),
    /** Null for what was done on the server's command line or by its settings. */
    userId: userId(),
    keyId: uuid().references(() => apiKeys.id),
    /** Through a key with the role `app`, whose entries can outnumber people's by thousands. */
    byApp: boolean().notNull().default(false),
    action: keyText().notNull(),
    subject: keyText(),
    reason: text(),
    details: text(),
  },
  (table) => [
    index("audit_log_of_people")
      .on(table.id)
      .where(sql`not ${table.byApp}`),
    index("audit_log_by_user").on(table.userId, table.id),
    index("audit_log_by_action").on(table.action, table.id),
    index("audit_log_by_subject").on(table.subject, table.id),
  ],
);

/** The records that one entry's action changed, each with the amount that was at stake then. */
export const auditRecords = pgTable(
  "audit_records",
  {
    entryId: uuid().notNull(),
    recordId: uuid().notNull(),
    amount: money(),
    currency: text(),
    mode: text({ enum: MODES }),
  },
  (table) => [
    primaryKey({ columns: [table.entryId, table.recordId] }),
    index("audit_records_by_record").on(table.recordId),
  ],
);
