import { sql } from "drizzle-orm";
import { arrayOf } from "./bulk";
import type { DatabaseTransaction } from "./client";

/**
 * Locks names until the transaction ends, for records that may not exist yet and so have no row to lock.
 * One order for all callers keeps them from deadlocking.
 */
export async function lockNames(db: DatabaseTransaction, names: Iterable<string>): Promise<void> {
  const sorted = [...new Set(names)].sort();
  if (sorted.length === 0) return;
  await db.execute(
    sql`select count(pg_advisory_xact_lock(hashtextextended(name, 0))) from unnest(${arrayOf(sorted, "text")}) name`,
  );
}
