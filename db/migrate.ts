import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { countChanges } from "./changes";
import { connect } from "./client";
import { lockNames } from "./locks";

/** A start waits for another's migrations, however long they take. Under this name its wait is not cut short. */
const MIGRATING = "quittance migration";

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
      await tx.execute(sql`create table if not exists migrations (position integer primary key, hash text not null)`);
      const applied = await tx.execute<{ hash: string }>(sql`select hash from migrations order by position`);
      if (applied.some(({ hash }, position) => hash !== migrations[position]?.hash))
        throw new Error("This database was migrated by a later or different release of Quittance. Run that release.");
      for (const [position, migration] of migrations.entries()) {
        if (position < applied.length) continue;
        await tx.execute(sql.raw(migration.sql.join("\n")));
        await tx.execute(sql`insert into migrations values (${position}, ${migration.hash})`);
      }
      await countChanges(tx);
    });
  } finally {
    await client.end();
  }
}
