import { and, eq, isNull } from "drizzle-orm";
import { users } from "@/db/schema/people";
import { may } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";

/** An owner must be someone who is still here and can act on the work. */
export async function checkOwner(ctx: Context, field: string, userId: string): Promise<void> {
  const [user] = await ctx.db
    .select({ role: users.role })
    .from(users)
    .where(and(eq(users.id, userId), isNull(users.removedAt)));
  if (!user) throw new Refusal(422, `${field}: there is no such user`);
  if (!may(user.role, "triage"))
    throw new Refusal(422, `${field}: ${user.role === "auditor" ? "an" : "a"} ${user.role} cannot own work`);
}
