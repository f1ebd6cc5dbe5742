import { eq, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { credentials, PERSON_ROLES, users } from "@/db/schema/people";
import { person } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";

export const personView = person.extend({
  role: z.enum(PERSON_ROLES),
  status: z.enum(["active", "invited", "removed"]).describe("`invited` until they have chosen a password."),
  createdAt: z.date(),
});

export type PersonView = z.infer<typeof personView>;

export const viewPeople = (ctx: Context, where: SQL | undefined): Promise<PersonView[]> =>
  ctx.db
    .select({
      id: users.id,
      email: users.email,
      name: users.name,
      role: users.role,
      status: sql<PersonView["status"]>`case
        when ${users.removedAt} is not null then 'removed' when ${credentials.id} is null then 'invited' else 'active' end`,
      createdAt: users.createdAt,
    })
    .from(users)
    .leftJoin(credentials, eq(credentials.userId, users.id))
    .where(where)
    .orderBy(sql`lower(${users.name})`, users.id);

export const viewPerson = async (ctx: Context, id: string): Promise<PersonView> =>
  found((await viewPeople(ctx, eq(users.id, id)))[0], "person");
