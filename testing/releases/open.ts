import { readFileSync } from "node:fs";
import path from "node:path";
import postgres from "postgres";
import { migrate } from "@/db/migrate";
import { loadSettings } from "@/lib/kernel/settings";
import { loadBackup } from "@/lib/service/host/backups/load";
import { createScratchDatabase } from "@/tools/scratch/cluster";
import { startApp } from "../app";
import { MIGRATIONS_FOLDER } from "../database";
import { SAMPLE_KEY } from "./figures";

/** The product on what a release stored, just migrated, with the figures that the release showed of it. */
export async function openRelease(version, beforeMigration = undefined) {
  const stem = path.join(import.meta.dirname, version);
  const { publicUrl, figures } = JSON.parse(readFileSync(`${stem}.json`, "utf8"));
  const database = await createScratchDatabase(process.env.QUITTANCE_TEST_DATABASE_URL);
  const env = { DATABASE_URL: database.databaseUrl, QUITTANCE_SECRET_KEY: SAMPLE_KEY, QUITTANCE_PUBLIC_URL: publicUrl };
  const now = await loadBackup(loadSettings(env), `${stem}.dump`, MIGRATIONS_FOLDER);
  if (beforeMigration) {
    const sql = postgres(database.databaseUrl);
    await beforeMigration(sql).finally(() => sql.end());
  }
  await migrate(database.databaseUrl, MIGRATIONS_FOLDER);
  return { app: await startApp({ database, now, env }), figures };
}
