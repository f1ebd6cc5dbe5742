import { spawn } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { sql } from "drizzle-orm";
import type { Database } from "@/db/client";
import type { Settings } from "@/lib/kernel/settings";
import { clientProgram } from "../postgres/binaries";

export const keyHash = (settings: Settings): string => hash("sha256", `backup ${settings.secretKey}`);

/** The password goes in the environment, since every user of the machine can read a command line. */
export function connectionOf({ databaseUrl }: Settings) {
  const url = new URL(databaseUrl);
  const password = decodeURIComponent(url.password) || url.searchParams.get("password");
  url.password = "";
  url.searchParams.delete("password");
  return { option: `--dbname=${url.href}`, env: { ...process.env, ...(password && { PGPASSWORD: password }) } };
}

export async function serverMajor(db: Database): Promise<number> {
  const [server] = await db.execute<{ major: number }>(
    sql`select current_setting('server_version_num')::int / 10000 as major`,
  );
  return server?.major ?? 0;
}

/** Starts one of PostgreSQL's programs, in a version that suits a server of this `major`. */
export function startProgram(
  settings: Settings,
  major: number,
  name: "pg_dump" | "pg_restore" | "psql",
  args: string[],
) {
  const child = spawn(clientProgram(name, major), args, { env: connectionOf(settings).env });
  const finished = Promise.all([text(child.stderr), once(child, "close")]).then(
    ([complaint]) => {
      if (child.exitCode !== 0) throw new Error(complaint.trim() || `${name} was stopped.`);
    },
    (cause: unknown) => {
      throw new Error(`${name} could not be run. Install the client programs of PostgreSQL ${major}.`, { cause });
    },
  );
  return { child, finished };
}
