import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createORPCClient } from "@orpc/client";
import { RPCLink } from "@orpc/client/fetch";
import type { RouterClient } from "@orpc/server";
import postgres from "postgres";
import { closeContext, openContext } from "@/lib/kernel/context";
import { loadSettings, type Environment } from "@/lib/kernel/settings";
import type { router } from "@/lib/service/operations/router";
import { createScratchDatabase } from "./cluster";
import { freePort, launch, type Launched } from "./launch";

export const ADMIN_EMAIL = "admin@example.com";

export type Scratch = Awaited<ReturnType<typeof prepareScratch>>;

/** An installation on a scratch database of the server at `serverUrl`. `quittance` is the command that runs it. */
export async function prepareScratch(serverUrl: string, quittance: string[], overrides: Environment = {}) {
  const database = await createScratchDatabase(serverUrl);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const key = randomBytes(24).toString("hex");
  const backupDir = path.join(tmpdir(), `quittance-backups-${randomBytes(8).toString("hex")}`);
  const env = {
    PORT: String(port),
    DATABASE_URL: database.databaseUrl,
    QUITTANCE_SECRET_KEY: randomBytes(32).toString("hex"),
    QUITTANCE_ADMIN_EMAIL: ADMIN_EMAIL,
    QUITTANCE_ADMIN_KEY: key,
    QUITTANCE_BACKUP_DIR: backupDir,
    QUITTANCE_PRIVATE_HOSTS: "127.0.0.1",
    ...overrides,
  };
  const sql = postgres(database.databaseUrl, { max: 3, onnotice: () => {} });
  const ctx = openContext(loadSettings(env));
  const launched: Launched[] = [];

  function run(command: string[], more: Environment = {}, options: Parameters<typeof launch>[2] = {}): Launched {
    const started = launch(command, { ...env, ...more }, options);
    launched.push(started);
    return started;
  }

  async function start(command: string, more?: Environment): Promise<Launched> {
    const started = run([...quittance, command], more);
    await started.printed("is running");
    return started;
  }

  const link = new RPCLink({ url: `${url}/api/rpc`, headers: { authorization: `Bearer ${key}` } });
  return {
    url,
    port,
    key,
    env,
    sql,
    /** For setting a scene with the verbs in lib/, once something has been started. */
    ctx,
    /** The API, as the admin. */
    client: createORPCClient<RouterClient<typeof router>>(link),
    run,
    startServer: (more?: Environment) => start("start", more),
    startWorker: (more?: Environment) => start("worker", more),
    log: () => launched.map(({ output }) => output.stderr + output.stdout).join(""),
    async remove(): Promise<void> {
      // A frozen process cannot drain.
      for (const each of launched) each.signal("SIGCONT");
      await Promise.all(launched.map((each) => each.stop()));
      await sql.end({ timeout: 0 });
      await closeContext(ctx);
      await database.remove();
      await rm(backupDir, { recursive: true, force: true });
    },
  };
}
