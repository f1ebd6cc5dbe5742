import { eq, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { credentials, PERSON_ROLES, users } from "@/db/schema/people";
import { signInRules, ssoIdentities } from "@/db/schema/sign-in";
import { person } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { hasFactor, isLinkedTo, isPastLastDay } from "@/lib/oversight/auth/rules";
import { absenceView, readAbsences } from "@/lib/registers/users/absences";

export const personView = person.extend({
  role: z.enum(PERSON_ROLES),
  roleFromGroups: z.boolean().describe("Their groups at the issuer decide their role, at each sign-in."),
  status: z
    .enum(["active", "invited", "removed"])
    .describe("`invited` while they have no way in: no single sign-on, and no password that may be used."),
  lastDay: z.string().nullable().describe("Their access ends after this day, in the company's time zone."),
  createdAt: z.date(),
  absence: absenceView.nullable().describe("Their present or next time away."),
  signIn: z
    .object({ password: z.boolean(), secondFactor: z.boolean(), singleSignOn: z.boolean() })
    .nullable()
    .describe("What they have set up. Null except for an admin or an auditor."),
});

export type PersonView = z.infer<typeof personView>;

export async function viewPeople(ctx: Context, where: SQL | undefined): Promise<PersonView[]> {
  const absences = await readAbsences(ctx);
  const password = sql<boolean>`${credentials.id} is not null`;
  const singleSignOn = sql<boolean>`${ssoIdentities.userId} is not null`;
  const people = await ctx.db
    .select({
      id: users.id,
      email: users.email,
      name: users.name,
      role: users.role,
      roleFromGroups: users.roleFromGroups,
      status: sql<PersonView["status"]>`case
        when ${users.removedAt} is not null or ${isPastLastDay(ctx)} then 'removed'
        when ${singleSignOn} or (${password} and ${signInRules.passwords}) then 'active' else 'invited' end`,
      lastDay: users.lastDay,
      createdAt: users.createdAt,
      signIn: { password, secondFactor: hasFactor, singleSignOn },
    })
    .from(users)
    .crossJoin(signInRules)
    .leftJoin(credentials, eq(credentials.userId, users.id))
    .leftJoin(ssoIdentities, isLinkedTo(users.id))
    .where(where)
    .orderBy(sql`lower(${users.name})`, users.id);
  return people.map((one) => ({ ...one, absence: absences.get(one.id) ?? null }));
}

export const viewPerson = async (ctx: Context, id: string): Promise<PersonView> =>
  found((await viewPeople(ctx, eq(users.id, id)))[0], "person");
