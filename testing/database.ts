import { randomBytes } from "node:crypto";
import path from "node:path";
import { readMigrationFiles } from "drizzle-orm/migrator";
import postgres from "postgres";
import { migrate } from "@/db/migrate";
import { shortHash } from "@/lib/kernel/text";

export const MIGRATIONS_FOLDER = path.join(import.meta.dirname, "..", "db", "migrations");

const serverUrl = () => process.env.QUITTANCE_TEST_DATABASE_URL;
const urlOf = (name) => Object.assign(new URL(serverUrl()), { pathname: name }).href;

async function administer(work) {
  const sql = postgres(serverUrl(), { max: 1, onnotice() {} });
  return work(sql).finally(() => sql.end());
}

/** Migrates once for each version of the schema; copying that is much quicker than migrating again. */
async function ensureTemplate(sql) {
  const hashes = readMigrationFiles({ migrationsFolder: MIGRATIONS_FOLDER }).map(({ hash }) => hash);
  const name = `quittance_template_${shortHash(hashes.join())}`;
  await sql`select pg_advisory_lock(hashtext(${name}))`;
  const [known] = await sql`select datistemplate from pg_database where datname = ${name}`;
  if (!known?.datistemplate) {
    await sql`drop database if exists ${sql(name)} with (force)`;
    await sql`create database ${sql(name)}`;
    await migrate(urlOf(name), MIGRATIONS_FOLDER);
    await sql`alter database ${sql(name)} is_template true`;
  }
  await sql`select pg_advisory_unlock_all()`;
  return name;
}

export async function createMigratedDatabase() {
  const name = `quittance_test_${randomBytes(8).toString("hex")}`;
  await administer(async (sql) => sql`create database ${sql(name)} template ${sql(await ensureTemplate(sql))}`);
  return { databaseUrl: urlOf(name), remove: () => administer((sql) => sql`drop database ${sql(name)} with (force)`) };
}
