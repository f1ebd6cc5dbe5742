import { sql, type SQL } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { withholdFromVisitors } from "./anonymous-grants";
import { countChanges } from "./changes";
import { connect, type DatabaseTransaction } from "./client";
import { findHome, isOwn, noteOwnRelations, ownNames, refuseHiddenTables } from "./home";
import { lockNames } from "./locks";

/** A start waits for another's migrations, however long they take. Under this name its wait is not cut short. */
const MIGRATING = "quittance migration";

async function relationsWhere(tx: DatabaseTransaction, condition: SQL): Promise<string[]> {
  const rows = await tx.execute<{ name: string }>(sql`select relname as name from pg_class where ${condition}`);
  return rows.map(({ name }) => name);
}

/**
 * Applies what is missing in one transaction. Drizzle's own runner takes no lock, so processes that start together
 * would collide; a transaction's lock also works through a pooler.
 */
export async function migrate(databaseUrl: string, migrationsFolder: string): Promise<void> {
  const migrations = readMigrationFiles({ migrationsFolder });
  const { db, client } = connect(databaseUrl, 1, { connection: { application_name: MIGRATING } });
  try {
    await db.transaction(async (tx) => {
      await lockNames(tx, ["migrations"]);
      await tx.execute(sql`select set_config('search_path', ${(await findHome(tx)).quoted}, true)`);
      const before = await relationsWhere(tx, sql`pg_table_is_visible(oid)`);
      await tx.execute(sql`create table if not exists migrations (position integer primary key, hash text not null)`);
      const applied = await tx.execute<{ hash: string }>(sql`select hash from migrations order by position`);
      if (applied.some(({ hash }, position) => hash !== migrations[position]?.hash))
        throw new Error("This database was migrated by a later or different release of Quittance. Run that release.");
      for (const [position, migration] of migrations.entries()) {
        if (position < applied.length) continue;
        // drizzle-kit writes this schema into every foreign key, wherever the tables go.
        await tx.execute(sql.raw(migration.sql.join("\n").replaceAll('"public".', "")));
        await tx.execute(sql`insert into migrations values (${position}, ${migration.hash})`);
      }
      await noteOwnRelations(tx, ownNames(migrations));
      await countChanges(tx);
      // Those that were there before are left to the start's check, which also tells an admin.
      const made = (await relationsWhere(tx, isOwn)).filter((name) => !before.includes(name));
      if (made.length > 0) await tx.execute(sql.raw(withholdFromVisitors(made)));
      await tx.execute(sql`set local search_path to default`);
      await refuseHiddenTables(tx);
    });
  } finally {
    await client.end();
  }
}
