import { and, eq, inArray, isNull, like, ne, type SQL } from "drizzle-orm";
import { exceptions } from "@/db/schema/exceptions";
import { users } from "@/db/schema/people";
import { ACCESS } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";

/** Begins the key of each exception that asks for a second look at what this person did. */
export const secondLookPrefix = (userId: string): string => `second_look:${userId}:`;

/** Nobody takes a second look at their own doing out of the others' sight, while there are others. */
export async function refuseOwnDoing(ctx: Context, userId: string, where: SQL | undefined): Promise<void> {
  const isOwn = and(eq(exceptions.kind, "second_look"), like(exceptions.key, `${secondLookPrefix(userId)}%`));
  const [own] = await ctx.db.select({ cause: exceptions.cause }).from(exceptions).where(and(where, isOwn)).limit(1);
  const others = and(inArray(users.role, ACCESS.triage), isNull(users.removedAt), ne(users.id, userId));
  if (own && (await ctx.db.$count(users, others)) > 0)
    throw new Refusal(403, `Somebody else must look at this, since it is your own doing: ${own.cause}`);
}
