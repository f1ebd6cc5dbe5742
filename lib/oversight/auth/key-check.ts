import { and, eq, gt, isNull, or } from "drizzle-orm";
import { apiKeys, users } from "@/db/schema/people";
import { roleOfKey, type Actor } from "@/lib/kernel/access";
import { afterCommit, perProcess, type Context, type Transaction } from "@/lib/kernel/context";
import { MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { hasAccess } from "./rules";
import { hashToken } from "./tokens";

/** How long another process may go on honouring a key after it was revoked. */
export const KEY_CACHE_MS = SECOND_MS;
const LAST_USED_STEP_MS = MINUTE_MS;

/** Holds checks in flight and recent good ones only, so wrong keys cannot fill it. */
const checks = perProcess(() => new Map<string, { atMs: number; actor: Promise<Actor | undefined> }>());

async function lookUp(ctx: Context, key: string): Promise<Actor | undefined> {
  const now = ctx.now();
  const isInDate = or(isNull(apiKeys.expiresAt), gt(apiKeys.expiresAt, now));
  const [row] = await ctx.db
    .select({
      keyId: apiKeys.id,
      keyRole: apiKeys.role,
      lastUsedAt: apiKeys.lastUsedAt,
      userId: users.id,
      userRole: users.role,
    })
    .from(apiKeys)
    .innerJoin(users, eq(users.id, apiKeys.userId))
    .where(and(eq(apiKeys.hash, hashToken(key)), isNull(apiKeys.revokedAt), isInDate, hasAccess(ctx)));
  const role = row && roleOfKey(row.keyRole, row.userRole);
  if (!role) return undefined;
  if (!row.lastUsedAt || now.getTime() - row.lastUsedAt.getTime() >= LAST_USED_STEP_MS)
    await ctx.db.update(apiKeys).set({ lastUsedAt: now }).where(eq(apiKeys.id, row.keyId));
  return { userId: row.userId, keyId: row.keyId, role };
}

/** Calls with one key share one look-up a second, since every wallet debit passes through here. */
export function actorOfKey(ctx: Context, key: string): Promise<Actor | undefined> {
  const recent = checks(ctx);
  const atMs = ctx.now().getTime();
  const known = recent.get(key);
  if (known && Math.abs(atMs - known.atMs) < KEY_CACHE_MS) return known.actor;
  const actor = lookUp(ctx, key);
  recent.set(key, { atMs, actor });
  const forget = () => recent.delete(key);
  actor.then((found) => found ?? forget(), forget);
  return actor;
}

/** Makes a revocation or a change of role count at once in this process. */
export const forgetKeyChecks = (tx: Transaction): void => afterCommit(tx, () => checks(tx).clear());
