// Idempotency keys belong to one wallet and never expire: each is kept on the entry that it made.
import { sql, type SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { arrayOf, selectMany } from "@/db/bulk";
import { walletEntries, type Entry } from "@/db/schema/wallets";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { shortHash } from "@/lib/kernel/text";

export interface Keyed {
  idempotencyKey: string;
  fingerprint: string;
  userId: string;
  apiKeyId?: string;
}

/** `request` is all that makes two requests the same one. */
export const keyed = (actor: Actor, idempotencyKey: string, request: (string | bigint | undefined)[]): Keyed => ({
  idempotencyKey,
  fingerprint: shortHash(JSON.stringify(request.map((part) => part?.toString()))),
  userId: actor.userId,
  apiKeyId: actor.keyId,
});

export type InWallet = readonly [walletId: string, name: string];

export const nameIn = (walletId: string, name: string | null): string => `${walletId} ${name}`;

/**
 * One probe of the unique index for each pair. Where most wallets have few rows, the planner finds any index on the
 * wallet as good, and then reads a busy wallet whole. Asking for a range in order leaves it only the right one.
 */
export function isAnyInWallet(walletId: PgColumn, name: PgColumn, pairs: InWallet[]): SQL {
  const column = (index: 0 | 1) => pairs.map((pair) => pair[index]);
  return sql`ctid = any(array(
    select (
      select ctid from ${name.table}
      where ${walletId} = pair.wallet and ${name} between pair.name and pair.name order by ${name} limit 1)
    from unnest(${arrayOf(column(0), "uuid")}, ${arrayOf(column(1), "text")}) pair(wallet, name)))`;
}

export type UsedKeys = Map<string, Entry>;

/** Read this after locking the wallets, or a twin that is in flight is missed. */
export async function readUsedKeys(tx: Transaction, keys: InWallet[]): Promise<UsedKeys> {
  if (keys.length === 0) return new Map();
  const used = isAnyInWallet(walletEntries.walletId, walletEntries.idempotencyKey, keys);
  const entries = await selectMany(tx.db, walletEntries, sql`where ${used}`);
  return new Map(entries.map((entry) => [nameIn(entry.walletId, entry.idempotencyKey), entry]));
}

const KEY_REUSED = { code: "key_reused" };

export const isKeyReused = (error: unknown): boolean => error instanceof Refusal && error.details === KEY_REUSED;

/** The entry that this same request made before, if it did. */
export function earlierEntry(used: UsedKeys, walletId: string, key: Keyed): Entry | undefined {
  const entry = used.get(nameIn(walletId, key.idempotencyKey));
  if (entry && entry.fingerprint !== key.fingerprint) {
    throw new Refusal(
      409,
      `The idempotency key ${key.idempotencyKey} was used for another request: the ${entry.kind} that is entry ${entry.sequence} of this wallet.`,
      KEY_REUSED,
    );
  }
  return entry;
}
