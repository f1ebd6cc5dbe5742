import { spawn } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { clusterBinaries } from "@/lib/postgres/postmaster";
import { clusterFolder } from "@/lib/postgres/private-cluster";
import type { Settings } from "@/lib/settings";

export const keyHash = (settings: Settings): string => hash("sha256", `backup ${settings.secretKey}`);

/** The password goes in the environment, since every user of the machine can read a command line. */
export function connectionOf({ databaseUrl }: Settings) {
  const url = new URL(databaseUrl);
  const password = decodeURIComponent(url.password) || url.searchParams.get("password");
  url.password = "";
  url.searchParams.delete("password");
  return { option: `--dbname=${url.href}`, env: { ...process.env, ...(password && { PGPASSWORD: password }) } };
}

/** Starts one of PostgreSQL's programs: the private cluster's own if there is one, else the one on PATH. */
export function startProgram(settings: Settings, name: "pg_dump" | "pg_restore" | "psql", args: string[]) {
  const cluster = clusterFolder(settings.dataDir);
  const program = existsSync(cluster) ? path.join(clusterBinaries(cluster), name) : name;
  const child = spawn(program, args, { env: connectionOf(settings).env });
  const finished = Promise.all([text(child.stderr), once(child, "close")]).then(
    ([complaint]) => {
      if (child.exitCode !== 0) throw new Error(complaint.trim() || `${name} was stopped.`);
    },
    (cause: unknown) => {
      throw new Error(`${name} could not be run. Install PostgreSQL's client programs.`, { cause });
    },
  );
  return { child, finished };
}
