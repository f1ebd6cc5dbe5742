import { and, desc, eq, gt, isNotNull, ne, type SQL } from "drizzle-orm";
import { z } from "zod";
import { sessions, SIGN_IN_METHODS } from "@/db/schema/people";
import type { Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { readUser } from "@/lib/registers/users/read";

export const sessionView = z.object({
  id: z.string(),
  method: z.enum(SIGN_IN_METHODS),
  signedInAt: z.date(),
  expiresAt: z.date(),
  address: z.string().nullable().describe("Where they signed in from."),
  userAgent: z.string().nullable(),
  isCurrent: z.boolean().describe("Whether this call was made with it."),
});

const liveSessionsOf = ({ userId }: Actor) =>
  and(eq(sessions.userId, userId), isNotNull(sessions.method), gt(sessions.expiresAt, new Date()));

export async function listSessions(ctx: Context, actor: Actor): Promise<z.infer<typeof sessionView>[]> {
  const rows = await ctx.db.select().from(sessions).where(liveSessionsOf(actor)).orderBy(desc(sessions.signedInAt));
  return rows.map(({ id, method, signedInAt, createdAt, expiresAt, ipAddress, userAgent }) => ({
    id,
    method: method ?? "password",
    signedInAt: signedInAt ?? createdAt,
    expiresAt,
    address: ipAddress || null,
    userAgent: userAgent || null,
    isCurrent: id === actor.session?.id,
  }));
}

/** Gives how many of the actor's own sessions it ended. */
export async function endSessions(ctx: Context, actor: Actor, which: SQL | undefined): Promise<number> {
  if (actor.keyId && (await readUser(ctx, actor.userId)).role !== actor.role)
    throw new Refusal(403, "A key with a lower role than its owner's cannot end their sessions.");
  const ended = await ctx.db
    .delete(sessions)
    .where(and(liveSessionsOf(actor), which))
    .returning({ id: sessions.id });
  return ended.length;
}

export const endOtherSessions = (ctx: Context, actor: Actor): Promise<number> =>
  endSessions(ctx, actor, actor.session && ne(sessions.id, actor.session.id));
