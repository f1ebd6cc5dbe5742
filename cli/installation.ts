import path from "node:path";
import { migrate } from "@/db/migrate";
import { closeContext, openContext, type Context } from "@/lib/context";
import { openInstallation } from "@/lib/postgres/installation";
import { prepareInstallation } from "@/lib/startup";

/** The bundle in dist/ is as deep as this file. */
const MIGRATIONS_FOLDER = path.join(import.meta.dirname, "..", "db", "migrations");

/** Runs `work` on the migrated database, then stops whatever was started for it. */
export async function withInstallation<T>(work: (ctx: Context, setupLink?: string) => Promise<T>): Promise<T> {
  const installation = await openInstallation(process.env);
  try {
    await migrate(installation.settings.databaseUrl, MIGRATIONS_FOLDER);
    const ctx = openContext(installation.settings);
    try {
      const { setupLink } = await prepareInstallation(ctx);
      return await work(ctx, setupLink);
    } finally {
      await closeContext(ctx);
    }
  } finally {
    await installation.release();
  }
}
