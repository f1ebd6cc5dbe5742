import { and, eq, gt, isNull, or, type SQL } from "drizzle-orm";
import { apiKeys, users, type Role } from "@/db/schema/people";
import { covers, type Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { forgetKeyChecks } from "./key-check";
import { hashToken, newToken } from "./tokens";

const KEY_PREFIX = "qk_";
const ENDING_CHARS = 4;
const MAX_KEYS_PER_PERSON = 100;

/** A key that is made with a key expires with it at the latest. */
async function endOfKey(tx: Transaction, { keyId }: Actor, wanted?: Date): Promise<Date | null> {
  if (wanted && wanted <= tx.now()) throw new Refusal(400, "expiresAt: must be in the future");
  if (!keyId) return wanted ?? null;
  const [maker] = await tx.db.select().from(apiKeys).where(eq(apiKeys.id, keyId));
  if (!maker || maker.revokedAt) throw new Refusal(401, "This key has been revoked.");
  if (wanted && maker.expiresAt && wanted > maker.expiresAt)
    throw new Refusal(400, `expiresAt: must not be after ${maker.expiresAt.toISOString()}, when your own key expires`);
  return wanted ?? maker.expiresAt;
}

export async function createKey(
  tx: Transaction,
  actor: Actor,
  { name, role, expiresAt }: { name: string; role: Role; expiresAt?: Date },
): Promise<{ id: string; key: string }> {
  if (!covers(actor.role, role)) throw new Refusal(403, `role: a key cannot do more than your own role, ${actor.role}`);
  // An app credits wallets with nobody's approval, so finance must not be able to make itself one.
  if (role === "app" && actor.role !== "admin") throw new Refusal(403, "role: only an admin can make a key for an app");
  const { userId } = actor;
  // A removal waits for this lock, and so finds the new key.
  const [owner] = await tx.db.select().from(users).where(eq(users.id, userId)).for("share");
  if (owner?.removedAt) throw new Refusal(401, "Your access has ended.");
  const createdAt = tx.now();
  const works = and(isNull(apiKeys.revokedAt), or(isNull(apiKeys.expiresAt), gt(apiKeys.expiresAt, createdAt)));
  if ((await tx.db.$count(apiKeys, and(eq(apiKeys.userId, userId), works))) >= MAX_KEYS_PER_PERSON)
    throw new Refusal(409, `A person may have ${MAX_KEYS_PER_PERSON} keys. Revoke one first.`);
  const id = newId(createdAt);
  const key = KEY_PREFIX + newToken();
  await tx.db.insert(apiKeys).values({
    id,
    userId,
    name,
    role,
    hash: hashToken(key),
    ending: key.slice(-ENDING_CHARS),
    createdAt,
    expiresAt: await endOfKey(tx, actor, expiresAt),
  });
  return { id, key };
}

export async function revokeKeys(tx: Transaction, which: SQL): Promise<void> {
  await tx.db
    .update(apiKeys)
    .set({ revokedAt: tx.now() })
    .where(and(which, isNull(apiKeys.revokedAt)));
  forgetKeyChecks(tx);
}
