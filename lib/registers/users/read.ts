import { and, eq, isNull } from "drizzle-orm";
import { users, type User } from "@/db/schema/people";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";

/** A user who has not been removed. */
export async function readUser(ctx: Context, id: string): Promise<User> {
  const [user] = await ctx.db
    .select()
    .from(users)
    .where(and(eq(users.id, id), isNull(users.removedAt)));
  return found(user, "person");
}

export const isActiveAdmin = and(eq(users.role, "admin"), isNull(users.removedAt));

/** Oldest first. */
export const readAdmins = (ctx: Context): Promise<User[]> =>
  ctx.db.select().from(users).where(isActiveAdmin).orderBy(users.id);
