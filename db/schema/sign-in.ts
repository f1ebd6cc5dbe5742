import { sql } from "drizzle-orm";
import { bigint, boolean, check, index, integer, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { bytes, instant, oneOf } from "../columns";
import { PERSON_ROLES, users } from "./people";

const userId = () => uuid().references(() => users.id);

/** Who must have a second factor beside their password. `approvers` are admins and finance. */
export const FACTOR_RULES = ["optional", "approvers", "everyone"] as const;

export const signInRules = pgTable(
  "sign_in_rules",
  {
    id: boolean().primaryKey().default(true),
    /** Off, passkeys are off too, since they would also get round the issuer. */
    passwords: boolean().notNull().default(true),
    secondFactor: text({ enum: FACTOR_RULES }).notNull().default("optional"),
  },
  (table) => [
    check("sign_in_rules_one_row", sql`${table.id}`),
    check("sign_in_rules_second_factor", oneOf(table.secondFactor, FACTOR_RULES)),
  ],
);

export type SignInRules = Omit<typeof signInRules.$inferSelect, "id">;

export const ISSUER_KINDS = ["google", "entra", "other"] as const;

export const ssoConnection = pgTable(
  "sso_connection",
  {
    id: boolean().primaryKey().default(true),
    kind: text({ enum: ISSUER_KINDS }).notNull(),
    label: text().notNull(),
    issuer: text().notNull(),
    /** The Workspace domain or the Entra tenant that every ID token must name. */
    tenant: text(),
    clientId: text().notNull(),
    sealedSecret: bytes().notNull(),
    extraScopes: text().notNull(),
    groupsClaim: text().notNull(),
    /** When what a sign-in depends on last changed. */
    connectedAt: instant().notNull(),
  },
  (table) => [
    check("sso_connection_one_row", sql`${table.id}`),
    check("sso_connection_names_a_tenant", sql`${table.kind} = 'other' or ${table.tenant} is not null`),
  ],
);

export const ssoGroups = pgTable(
  "sso_groups",
  {
    name: text().primaryKey(),
    role: text({ enum: PERSON_ROLES }).notNull(),
    mappedBy: userId().notNull(),
  },
  (table) => [check("sso_groups_role", oneOf(table.role, PERSON_ROLES))],
);

/** Who a person is at the issuer. None of the issuer's tokens is kept. */
export const ssoIdentities = pgTable(
  "sso_identities",
  {
    userId: userId().primaryKey(),
    issuer: text().notNull(),
    subject: text().notNull(),
    /** Only shown, so that a person can tell which account they linked. */
    email: text(),
    signedInAt: instant().notNull(),
    /** Set by a reset or a removal. The row stays, or a group would let the account in again as somebody new. */
    endedAt: instant(),
  },
  (table) => [unique("sso_identities_are_one_person").on(table.issuer, table.subject)],
);

/** Written by better-auth: sign-ins that wait for a code, a passkey or the issuer. */
export const signInChallenges = pgTable(
  "sign_in_challenges",
  {
    id: uuid().primaryKey(),
    identifier: text().notNull(),
    value: text().notNull(),
    expiresAt: instant().notNull(),
    createdAt: instant().notNull(),
    updatedAt: instant().notNull(),
  },
  (table) => [index("sign_in_challenges_by_identifier").on(table.identifier)],
);

/** Written by better-auth, which encrypts the TOTP secret and the backup codes. */
export const authenticatorApps = pgTable(
  "authenticator_apps",
  {
    id: uuid().primaryKey(),
    userId: userId().notNull(),
    secret: text().notNull(),
    backupCodes: text().notNull(),
    verified: boolean().notNull(),
    failedVerificationCount: integer().notNull().default(0),
    lockedUntil: instant(),
  },
  (table) => [unique("authenticator_apps_one_each").on(table.userId)],
);

/** TOTP codes of the last minutes, which better-auth would take a second time. */
export const usedCodes = pgTable(
  "used_codes",
  { userId: userId().notNull(), code: text().notNull(), usedAt: instant().notNull() },
  (table) => [primaryKey({ columns: [table.userId, table.code] })],
);

/** Written by better-auth. */
export const passkeys = pgTable(
  "passkeys",
  {
    id: uuid().primaryKey(),
    userId: userId().notNull(),
    name: text(),
    publicKey: text().notNull(),
    credentialID: text("credential_id").notNull(),
    counter: bigint({ mode: "number" }).notNull(),
    deviceType: text().notNull(),
    backedUp: boolean().notNull(),
    transports: text(),
    aaguid: text(),
    createdAt: instant().notNull(),
  },
  (table) => [unique("passkeys_are_one_persons").on(table.credentialID), index("passkeys_by_user").on(table.userId)],
);
