import { hashPassword } from "better-auth/crypto";
import { eq } from "drizzle-orm";
import { z } from "zod";
import { credentials, joinLinks, sessions, users } from "@/db/schema/people";
import { authenticatorApps, passkeys, signInChallenges, ssoIdentities } from "@/db/schema/sign-in";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { MAX_PASSWORD_CHARS, MIN_PASSWORD_CHARS } from "./password-rules";

export const newPassword = z
  .string()
  .min(MIN_PASSWORD_CHARS, `must be at least ${MIN_PASSWORD_CHARS} characters`)
  .max(MAX_PASSWORD_CHARS, `must be at most ${MAX_PASSWORD_CHARS} characters`);

/** Ends every way into a user's account but their API keys. */
export async function endWaysIn(tx: Transaction, userId: string): Promise<void> {
  // First, since a sign-in that is being admitted holds this row.
  await tx.db.update(users).set({ twoFactorEnabled: false, roleFromGroups: false }).where(eq(users.id, userId));
  for (const table of [credentials, authenticatorApps, passkeys, sessions, joinLinks])
    await tx.db.delete(table).where(eq(table.userId, userId));
  await tx.db.update(ssoIdentities).set({ endedAt: tx.now() }).where(eq(ssoIdentities.userId, userId));
  await tx.db.delete(signInChallenges).where(eq(signInChallenges.value, userId));
}

/** Makes this password the only way in. */
export async function setPassword(tx: Transaction, userId: string, password: string): Promise<void> {
  const now = tx.now();
  const hash = await hashPassword(password);
  await endWaysIn(tx, userId);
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
