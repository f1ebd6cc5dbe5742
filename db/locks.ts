import { sql, type SQL } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { arrayOf } from "./bulk";
import type { Database, DatabaseTransaction } from "./client";

/**
 * Locks a few names until the transaction ends. One order for all callers keeps them from deadlocking.
 * Postgres has room for only some thousands of these locks in all, so a batch takes `lockRecords` instead.
 */
export async function lockNames(db: DatabaseTransaction, names: Iterable<string>): Promise<void> {
  const sorted = [...new Set(names)].sort();
  if (sorted.length === 0) return;
  await db.execute(
    sql`select count(pg_advisory_xact_lock(hashtextextended(name, 0))) from unnest(${arrayOf(sorted, "text")}) name`,
  );
}

/** The same for any number of records, which may not exist yet and so have no row to lock. It excludes only itself. */
export async function lockRecords(db: DatabaseTransaction, names: Iterable<string>): Promise<void> {
  const distinct = [...new Set(names)];
  if (distinct.length > 0) await db.execute(sql`select lock_records(${arrayOf(distinct, "text")})`);
}

/** Those of the names that another transaction holds through `lockRecords`. */
export async function lockedRecords(db: Database, names: Iterable<string>): Promise<Set<string>> {
  const asked = arrayOf([...new Set(names)], "text");
  const rows = await db.execute<{ name: string }>(sql`select name from locked_records(${asked}) name`);
  return new Set(rows.map(({ name }) => name));
}

/** Finds out, without waiting, which of the rows another transaction has locked. Gives their ids and references. */
export async function lockedRows(
  db: Database,
  table: PgTable & { id: PgColumn; reference: PgColumn },
  among: SQL,
): Promise<Set<string>> {
  const rows = await db.execute<{ id: string; reference: string }>(sql`
    with asked as materialized (select id, reference from ${table} where ${among})
    select * from asked where (select true from ${table} where id = asked.id for no key update skip locked) is null`);
  return new Set(rows.flatMap(({ id, reference }) => [id, reference]));
}
