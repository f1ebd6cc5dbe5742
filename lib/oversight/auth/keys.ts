import { and, eq, isNull, type SQL } from "drizzle-orm";
import { apiKeys, type Role } from "@/db/schema/people";
import { covers, type Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { forgetKeyChecks } from "./key-check";
import { hashToken, newToken } from "./tokens";

const KEY_PREFIX = "qk_";
const ENDING_CHARS = 4;
const MAX_KEYS_PER_PERSON = 100;

export async function createKey(
  tx: Transaction,
  actor: Actor,
  { name, role }: { name: string; role: Role },
): Promise<{ id: string; key: string }> {
  if (!covers(actor.role, role)) throw new Refusal(403, `role: a key cannot do more than your own role, ${actor.role}`);
  // An app credits wallets with nobody's approval, so finance must not be able to make itself one.
  if (role === "app" && actor.role !== "admin") throw new Refusal(403, "role: only an admin can make a key for an app");
  const { userId } = actor;
  if ((await tx.db.$count(apiKeys, and(eq(apiKeys.userId, userId), isNull(apiKeys.revokedAt)))) >= MAX_KEYS_PER_PERSON)
    throw new Refusal(409, `A person may have ${MAX_KEYS_PER_PERSON} keys. Revoke one first.`);
  const createdAt = tx.now();
  const id = newId(createdAt);
  const key = KEY_PREFIX + newToken();
  await tx.db
    .insert(apiKeys)
    .values({ id, userId, name, role, hash: hashToken(key), ending: key.slice(-ENDING_CHARS), createdAt });
  return { id, key };
}

export async function revokeKeys(tx: Transaction, which: SQL): Promise<void> {
  await tx.db
    .update(apiKeys)
    .set({ revokedAt: tx.now() })
    .where(and(which, isNull(apiKeys.revokedAt)));
  forgetKeyChecks(tx);
}
