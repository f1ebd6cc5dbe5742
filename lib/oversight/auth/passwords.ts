import { hashPassword, verifyPassword } from "better-auth/crypto";
import { eq } from "drizzle-orm";
import { z } from "zod";
import { credentials, joinLinks, sessions } from "@/db/schema/people";
import type { Context, Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { MAX_PASSWORD_CHARS, MIN_PASSWORD_CHARS } from "./password-rules";

export const newPassword = z
  .string()
  .min(MIN_PASSWORD_CHARS, `must be at least ${MIN_PASSWORD_CHARS} characters`)
  .max(MAX_PASSWORD_CHARS, `must be at most ${MAX_PASSWORD_CHARS} characters`);

/** Ends every way into a user's account but their API keys. */
export async function clearPassword(tx: Transaction, userId: string): Promise<void> {
  await tx.db.delete(credentials).where(eq(credentials.userId, userId));
  await tx.db.delete(sessions).where(eq(sessions.userId, userId));
  await tx.db.delete(joinLinks).where(eq(joinLinks.userId, userId));
}

export async function setPassword(tx: Transaction, userId: string, password: string): Promise<void> {
  const now = tx.now();
  const hash = await hashPassword(password);
  await clearPassword(tx, userId);
  await tx.db.insert(credentials).values({
    id: newId(now),
    userId,
    accountId: userId,
    providerId: "credential",
    password: hash,
    createdAt: now,
    updatedAt: now,
  });
}

export async function isPasswordOf(ctx: Context, userId: string, password: string): Promise<boolean> {
  const [stored] = await ctx.db.select().from(credentials).where(eq(credentials.userId, userId));
  return stored !== undefined && verifyPassword({ hash: stored.password, password });
}
