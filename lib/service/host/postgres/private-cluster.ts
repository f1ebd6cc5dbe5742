import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import { withFolderLock } from "@/lib/kernel/folder-lock.mjs";
import type { Logger } from "@/lib/kernel/log";
import { createCluster, runningPostmaster, SOCKET_NAME, startPostmaster, stopPostmaster } from "./postmaster";

const DATABASE = "quittance";
const HOLDER_NAME = "quittance-holder";
const WATCH_INTERVAL_MS = 1000;
/** The kernel's limit on a socket's path, on macOS; Linux allows four more. */
const MAX_SOCKET_PATH_BYTES = 103;

export interface PrivateCluster {
  databaseUrl: string;
  /** Stops the cluster, unless another process still holds it. */
  release(): Promise<void>;
}

export function clusterFolder(dataDir: string): string {
  return path.join(dataDir, "postgres");
}

/**
 * Starts the data folder's PostgreSQL, or joins it if it runs, and restarts it should it die.
 * Each process holds it by one open connection, so a killed process lets go by itself.
 */
export async function holdPrivateCluster(dataDir: string, log: Logger): Promise<PrivateCluster> {
  const cluster = clusterFolder(dataDir);
  fs.mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const socketFolder = reachableFolder(cluster);
  const urlOf = (database: string) =>
    `postgres://postgres@localhost:5432/${database}?host=${encodeURIComponent(socketFolder.path)}`;
  const holder = postgres(urlOf("postgres"), {
    max: 1,
    max_lifetime: null,
    ssl: false,
    onnotice: () => undefined,
    connection: { application_name: HOLDER_NAME },
  });

  await withFolderLock(dataDir, async () => {
    if (!fs.existsSync(cluster)) await createCluster(cluster);
    await startPostmaster(cluster);
    const existing = await holder`select from pg_database where datname = ${DATABASE}`;
    if (existing.count === 0) await holder`create database ${holder(DATABASE)}`;
  });

  const released = new AbortController();
  async function watch() {
    while (await sleep(WATCH_INTERVAL_MS, true, { signal: released.signal }).catch(() => false)) {
      try {
        if (!runningPostmaster(cluster)) await withFolderLock(dataDir, () => startPostmaster(cluster));
        await holder`select`;
      } catch (err) {
        log.error({ err }, "the private database is not answering");
      }
    }
  }
  const watching = watch();

  return {
    databaseUrl: urlOf(DATABASE),
    async release() {
      released.abort();
      await watching;
      await withFolderLock(dataDir, async () => {
        const isShared = runningPostmaster(cluster) && (await letGo(holder));
        await holder.end({ timeout: 1 });
        if (!isShared) await stopPostmaster(cluster);
      });
      socketFolder.remove();
    },
  };
}

/** Tells whether others hold the cluster. Renaming takes effect at once; a closed connection lingers for a moment. */
async function letGo(holder: postgres.Sql): Promise<boolean> {
  await holder`set application_name = ''`;
  const others = await holder`select from pg_stat_activity where application_name = ${HOLDER_NAME}`;
  return others.count > 0;
}

/** The cluster's folder, or a link to it where its path is too long for a socket or would read as a list of hosts. */
function reachableFolder(cluster: string): { path: string; remove(): void } {
  if (Buffer.byteLength(path.join(cluster, SOCKET_NAME)) <= MAX_SOCKET_PATH_BYTES && !/[,: ]/.test(cluster)) {
    return { path: cluster, remove: () => undefined };
  }
  const parent = fs.mkdtempSync(path.join(tmpdir(), "quittance-"));
  const link = path.join(parent, "db");
  fs.symlinkSync(cluster, link);
  return { path: link, remove: () => fs.rmSync(parent, { recursive: true }) };
}
