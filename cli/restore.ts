import { existsSync, readFileSync } from "node:fs";
import { loadBackup } from "@/lib/service/host/backups/load";
import { markRestored } from "@/lib/service/host/backups/restore";
import { openInstallation, storeSecretKey } from "@/lib/service/host/postgres/installation";
import { UsageError } from "./exit-codes";
import { MIGRATIONS_FOLDER, withContext, withExistingInstallation } from "./installation";
import { report, type OutputOptions } from "./output";

export async function restore(file: string, options: OutputOptions & { keyFile?: string }): Promise<void> {
  for (const name of [file, options.keyFile])
    if (name && !existsSync(name)) throw new Error(`There is no file ${name}.`);
  const key = options.keyFile ? readFileSync(options.keyFile, "utf8").trim() : process.env.QUITTANCE_SECRET_KEY;
  if (!key) throw new Error("A restore needs the backup's secret key. Pass --key-file, or set QUITTANCE_SECRET_KEY.");

  const installation = await openInstallation({ ...process.env, QUITTANCE_SECRET_KEY: key });
  try {
    console.error(`Restoring ${file}…`);
    const takenAt = await loadBackup(installation.settings, file, MIGRATIONS_FOLDER);
    if (options.keyFile && !process.env.DATABASE_URL) await storeSecretKey(installation.settings.dataDir, key);
    const lost = await withContext(installation.settings, (ctx) => markRestored(ctx, takenAt));
    report(options, lost, `Restored. ${lost.advice}`);
  } finally {
    await installation.release();
  }
}

export async function noteRestore(asOf: Date, options: OutputOptions): Promise<void> {
  if (asOf > new Date()) throw new UsageError("--as-of must not be in the future.");
  const lost = await withExistingInstallation((ctx) => markRestored(ctx, asOf));
  report(options, lost, lost.advice);
}
