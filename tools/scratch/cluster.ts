import { randomBytes } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import postgres from "postgres";
import { createLogger } from "@/lib/kernel/log";
import { holdPrivateCluster } from "@/lib/service/host/postgres/private-cluster";

export interface Scratch {
  databaseUrl: string;
  remove(): Promise<void>;
}

export type ScratchCluster = Scratch & { folder: string };

/** A private cluster in a temporary folder. */
export async function createScratchCluster(): Promise<ScratchCluster> {
  const dataDir = await mkdtemp(path.join(tmpdir(), "quittance-"));
  const cluster = await holdPrivateCluster(dataDir, createLogger("error"));
  return {
    databaseUrl: cluster.databaseUrl,
    folder: dataDir,
    async remove() {
      await cluster.release();
      await rm(dataDir, { recursive: true });
    },
  };
}

/** An empty database on the server that `serverUrl` names. */
export async function createScratchDatabase(serverUrl: string): Promise<Scratch> {
  const name = `quittance_scratch_${randomBytes(8).toString("hex")}`;
  async function administer(statement: string) {
    const sql = postgres(serverUrl, { max: 1 });
    await sql.unsafe(statement).finally(() => sql.end());
  }
  await administer(`create database ${name}`);
  const url = new URL(serverUrl);
  url.pathname = name;
  return { databaseUrl: url.href, remove: () => administer(`drop database ${name} with (force)`) };
}
