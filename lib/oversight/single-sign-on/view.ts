import { eq } from "drizzle-orm";
import { z } from "zod";
import { PERSON_ROLES } from "@/db/schema/people";
import { FACTOR_RULES, ISSUER_KINDS, passkeys, ssoConnection, ssoIdentities } from "@/db/schema/sign-in";
import type { Context } from "@/lib/kernel/context";
import { passkeysWork } from "@/lib/oversight/auth/passkeys";
import { isLinkedTo, mustHaveFactor, readRules } from "@/lib/oversight/auth/rules";
import { viewPerson } from "@/lib/oversight/people/view";
import { readUser } from "@/lib/registers/users/read";
import { redirectUriOf } from "./connection";
import { readGroups } from "./groups";

export const rules = z.object({
  passwords: z.boolean().describe("False leaves only single sign-on, and ends the sessions of passwords and passkeys."),
  secondFactor: z.enum(FACTOR_RULES).describe("Who must have one beside a password. `approvers`: admins and finance."),
});

export const settingsView = rules.extend({
  redirectUri: z.string().describe("To be registered at the issuer."),
  connection: z
    .object({
      kind: z.enum(ISSUER_KINDS),
      label: z.string(),
      issuer: z.string(),
      tenant: z.string().nullable(),
      clientId: z.string(),
      groupsClaim: z.string(),
      extraScopes: z.string(),
      connectedAt: z.date(),
    })
    .nullable(),
  groups: z.array(z.object({ name: z.string(), role: z.enum(PERSON_ROLES) })),
});

export async function viewSettings(ctx: Context): Promise<z.infer<typeof settingsView>> {
  const [connection = null] = await ctx.db.select().from(ssoConnection);
  return { ...(await readRules(ctx)), redirectUri: redirectUriOf(ctx), connection, groups: await readGroups(ctx) };
}

/** What the sign-in page offers. Anyone may read it. */
export interface WaysIn {
  passwords: boolean;
  passkeys: boolean;
  /** The issuer's label. */
  singleSignOn: string | null;
}

export async function viewWaysIn(ctx: Context): Promise<WaysIn> {
  const { passwords, connection } = await viewSettings(ctx);
  return { passwords, passkeys: passwords && passkeysWork(ctx), singleSignOn: connection?.label ?? null };
}

export const accountView = z.object({
  password: z.boolean().describe("Whether you have one, and may use it."),
  authenticatorApp: z.boolean(),
  passkeys: z.array(z.object({ id: z.string(), name: z.string().nullable(), createdAt: z.date() })),
  passkeysWork: z.boolean().describe("False where the public address is not one that browsers offer passkeys to."),
  mustHaveFactor: z.boolean(),
  singleSignOn: z
    .object({ label: z.string(), isLinked: z.boolean(), email: z.string().nullable() })
    .nullable()
    .describe("Null where it is not set up."),
});

export async function viewAccount(ctx: Context, userId: string): Promise<z.infer<typeof accountView>> {
  const [user, settings] = [await readUser(ctx, userId), await viewSettings(ctx)];
  const { signIn } = await viewPerson(ctx, userId);
  const [identity] = await ctx.db.select().from(ssoIdentities).where(isLinkedTo(userId));
  const label = settings.connection?.label;
  return {
    password: signIn?.password === true && settings.passwords && !user.roleFromGroups,
    authenticatorApp: user.twoFactorEnabled,
    passkeys: await ctx.db.select().from(passkeys).where(eq(passkeys.userId, userId)).orderBy(passkeys.id),
    passkeysWork: passkeysWork(ctx),
    mustHaveFactor: mustHaveFactor(settings, user.role),
    singleSignOn: label ? { label, isLinked: identity !== undefined, email: identity?.email ?? null } : null,
  };
}
