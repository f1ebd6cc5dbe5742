import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { withFolderLock } from "@/lib/kernel/folder-lock.mjs";
import { createLogger } from "@/lib/kernel/log";
import {
  loadLaunchSettings,
  loadSettings,
  SettingsError,
  type Environment,
  type Settings,
} from "@/lib/kernel/settings";
import { clusterFolder, holdPrivateCluster } from "./private-cluster";

export interface Installation {
  settings: Settings;
  release(): Promise<void>;
}

export function secretKeyFile(dataDir: string): string {
  return path.join(dataDir, "secret-key");
}

/** Completes the settings: without DATABASE_URL, with the data folder's own cluster and key. */
export async function openInstallation(env: Environment): Promise<Installation> {
  const given = loadLaunchSettings(env);
  if (given.databaseUrl) return { settings: loadSettings(env), release: () => Promise.resolve() };

  fs.mkdirSync(given.dataDir, { recursive: true, mode: 0o700 });
  const secretKey = given.secretKey ?? (await withFolderLock(given.dataDir, () => storedSecretKey(given.dataDir)));
  const cluster = await holdPrivateCluster(given.dataDir, createLogger(given.logLevel));
  return { settings: { ...given, secretKey, databaseUrl: cluster.databaseUrl }, release: () => cluster.release() };
}

async function storedSecretKey(dataDir: string): Promise<string> {
  const file = secretKeyFile(dataDir);
  if (!fs.existsSync(file)) {
    if (fs.existsSync(clusterFolder(dataDir))) {
      throw new SettingsError(`QUITTANCE_SECRET_KEY is not set and ${file} is missing. The data needs its own key.`);
    }
    await storeSecretKey(dataDir, randomBytes(32).toString("hex"));
  }
  return fs.readFileSync(file, "utf8").trim();
}

export async function storeSecretKey(dataDir: string, key: string): Promise<void> {
  const file = secretKeyFile(dataDir);
  await fs.promises.writeFile(`${file}.new`, `${key}\n`, { mode: 0o600, flush: true });
  await fs.promises.rename(`${file}.new`, file);
}
