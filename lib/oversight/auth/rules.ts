import { and, eq, isNull, or, sql, type SQL } from "drizzle-orm";
import { company } from "@/db/schema/company";
import { users, type PersonRole } from "@/db/schema/people";
import { passkeys, signInRules, ssoIdentities, type SignInRules } from "@/db/schema/sign-in";
import { may } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";

export async function readRules(ctx: Context): Promise<SignInRules> {
  const [rules] = await ctx.db.select().from(signInRules);
  const { passwords, secondFactor } = found(rules, "rule for signing in");
  return { passwords, secondFactor };
}

export const mustHaveFactor = ({ secondFactor }: SignInRules, role: PersonRole): boolean =>
  secondFactor === "everyone" || (secondFactor === "approvers" && may(role, "finance"));

export const hasFactor = sql<boolean>`(${eq(users.twoFactorEnabled, true)} or exists (select from ${passkeys} where ${eq(passkeys.userId, users.id)}))`;

/** The account at the issuer with which a person can sign in. */
export const isLinkedTo = (user: string | typeof users.id): SQL | undefined =>
  and(eq(ssoIdentities.userId, user), isNull(ssoIdentities.endedAt));

export const isPastLastDay = (ctx: Context): SQL =>
  sql`${users.lastDay} < (${ctx.now().toISOString()}::timestamptz at time zone (select time_zone from ${company}))::date`;

/** Users who may come in now. An end date counts from its first moment, whether or not a worker is running. */
export const hasAccess = (ctx: Context): SQL | undefined =>
  and(isNull(users.removedAt), or(isNull(users.lastDay), sql`not (${isPastLastDay(ctx)})`));
