import { spawn } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import path from "node:path";
import { text } from "node:stream/consumers";
import { sql } from "drizzle-orm";
import type { Database } from "@/db/client";
import type { Settings } from "@/lib/kernel/settings";

export const keyHash = (settings: Settings): string => hash("sha256", `backup ${settings.secretKey}`);

/** The password goes in the environment, since every user of the machine can read a command line. */
export function connectionOf({ databaseUrl }: Settings) {
  const url = new URL(databaseUrl);
  const password = decodeURIComponent(url.password) || url.searchParams.get("password");
  url.password = "";
  url.searchParams.delete("password");
  // PostgreSQL's programs do not read a plus as a space.
  url.search = url.search.replaceAll("+", "%20");
  const env = { PGCONNECT_TIMEOUT: "30", ...process.env, ...(password && { PGPASSWORD: password }) };
  return { option: `--dbname=${url.href}`, env };
}

export async function serverMajor(db: Database): Promise<number> {
  const [server] = await db.execute<{ major: number }>(
    sql`select current_setting('server_version_num')::int / 10000 as major`,
  );
  return server?.major ?? 0;
}

/** Starts one of PostgreSQL's client programs. */
export function startProgram(settings: Settings, program: string, args: string[]) {
  const name = path.basename(program);
  const child = spawn(program, args, { env: connectionOf(settings).env });
  const finished = Promise.all([text(child.stderr), once(child, "close")]).then(
    ([complaint]) => {
      if (child.exitCode !== 0) throw new Error(complaint.trim() || `${name} was stopped.`);
    },
    (cause: unknown) => {
      const advice = "Install PostgreSQL's client programs, in the server's version or a later one.";
      throw new Error(`${name} could not be run. ${advice}`, { cause });
    },
  );
  return { child, finished };
}
