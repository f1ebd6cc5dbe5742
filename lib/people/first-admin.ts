import { apiKeys, users } from "@/db/schema/people";
import { hashKey } from "@/lib/auth/authenticate";
import type { Context } from "@/lib/context";
import { newId } from "@/lib/ids";

/** Runs at every start, in a transaction that no other start shares. */
export async function ensureFirstAdmin(tx: Context): Promise<{ setupLink?: string }> {
  const { adminEmail: email, adminKey } = tx.settings;
  if (!email || !adminKey || (await tx.db.$count(users)) > 0) return {};
  const createdAt = tx.now();
  const userId = newId(createdAt);
  await tx.db.insert(users).values({ id: userId, email, name: email, role: "admin", createdAt, updatedAt: createdAt });
  await tx.db
    .insert(apiKeys)
    .values({ id: newId(createdAt), userId, name: "Set-up", role: "admin", hash: hashKey(adminKey), createdAt });
  return {};
}
