import { existsSync } from "node:fs";
import path from "node:path";
import { connect } from "@/db/client";
import { findHome } from "@/db/home";
import { migrate } from "@/db/migrate";
import { closeContext, openContext, type Context } from "@/lib/kernel/context";
import { errorMessage } from "@/lib/kernel/log";
import { loadLaunchSettings, type Settings } from "@/lib/kernel/settings";
import { setClock } from "@/lib/oversight/clock/keep";
import { openInstallation } from "@/lib/service/host/postgres/installation";
import { clusterFolder } from "@/lib/service/host/postgres/private-cluster";
import { prepareInstallation } from "@/lib/service/host/startup";

/** The bundle in dist/ is as deep as this file, so one relative path serves both. */
export const MIGRATIONS_FOLDER = path.join(import.meta.dirname, "..", "db", "migrations");

type Work<T> = (ctx: Context, setupLink?: string) => Promise<T>;

function unusable(error: unknown): never {
  throw new Error(
    `The database${process.env.DATABASE_URL ? " at DATABASE_URL" : ""} cannot be used: ${errorMessage(error)}`,
  );
}

async function isSetUp(databaseUrl: string): Promise<boolean> {
  const { db, client } = connect(databaseUrl, 1);
  return (await findHome(db).finally(() => client.end())).isSetUp;
}

export async function withContext<T>(settings: Settings, work: Work<T>): Promise<T> {
  await migrate(settings.databaseUrl, MIGRATIONS_FOLDER).catch(unusable);
  const ctx = openContext(settings);
  try {
    await setClock(ctx);
    const { setupLink } = await prepareInstallation(ctx);
    return await work(ctx, setupLink);
  } finally {
    await closeContext(ctx);
  }
}

/** Runs `work` on the migrated database, then stops whatever was started for it. */
export async function withInstallation<T>(work: Work<T>): Promise<T> {
  const installation = await openInstallation(process.env);
  try {
    return await withContext(installation.settings, work);
  } finally {
    await installation.release();
  }
}

/** Refuses a database that is not set up, where a command run with the wrong settings would seem to have worked. */
export async function withExistingInstallation<T>(work: Work<T>): Promise<T> {
  const { databaseUrl, dataDir } = loadLaunchSettings(process.env);
  if (!databaseUrl && !existsSync(clusterFolder(dataDir))) {
    throw new Error(`There is no data in ${dataDir}. Set QUITTANCE_DATA_DIR or DATABASE_URL.`);
  }
  if (databaseUrl && !(await isSetUp(databaseUrl).catch(unusable))) {
    throw new Error("The database at DATABASE_URL holds no Quittance data.");
  }
  return withInstallation(work);
}
