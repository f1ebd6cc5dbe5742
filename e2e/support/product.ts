import { randomBytes } from "node:crypto";
import postgres from "postgres";
import { closeContext, openContext } from "@/lib/context";
import { createScratchDatabase } from "@/lib/postgres/scratch";
import { loadSettings } from "@/lib/settings";
import { apiClient } from "./api";
import { freePort, launch, QUITTANCE, type Env, type Launched } from "./processes";

export const ADMIN_EMAIL = "admin@example.com";

export type Product = Awaited<ReturnType<typeof prepareProduct>>;

/** The settings of one installation on a database of its own, and ways to run the built product on it. */
export async function prepareProduct(overrides: Env = {}) {
  const database = await createScratchDatabase(process.env.QUITTANCE_TEST_DATABASE_URL);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const key = randomBytes(24).toString("hex");
  const env = {
    PORT: String(port),
    DATABASE_URL: database.databaseUrl,
    QUITTANCE_SECRET_KEY: randomBytes(32).toString("hex"),
    QUITTANCE_ADMIN_EMAIL: ADMIN_EMAIL,
    QUITTANCE_ADMIN_KEY: key,
    QUITTANCE_PRIVATE_HOSTS: "127.0.0.1",
    QUITTANCE_POOL_SIZE: "5",
    ...overrides,
  };
  const sql = postgres(database.databaseUrl, { max: 3, onnotice: () => {} });
  const ctx = openContext(loadSettings(env));
  const launched: Launched[] = [];

  function run(command: string[], more: Env = {}, options = {}) {
    launched.push(launch(command, { ...env, ...more }, options));
    return launched.at(-1);
  }
  async function start(command: string, more?: Env) {
    const started = run([...QUITTANCE, command], more);
    await started.printed("is running");
    return started;
  }

  return {
    url,
    key,
    env,
    sql,
    /** For setting a scene with the verbs in lib/, once something has been started. */
    ctx,
    api: apiClient(url, key),
    run,
    startServer: (more?: Env) => start("start", more),
    /** End it with `stop("SIGKILL")` to crash it. */
    startWorker: (more?: Env) => start("worker", more),
    /** Runs a `quittance` command to its end. */
    command: (args: string[], more?: Env) =>
      run([...QUITTANCE, ...args], { QUITTANCE_URL: url, QUITTANCE_API_KEY: key, ...more }).exited,
    log: () => launched.map(({ output }) => output.stderr + output.stdout).join(""),
    async remove() {
      // A frozen process cannot drain.
      for (const each of launched) each.signal("SIGCONT");
      await Promise.all(launched.map((each) => each.stop()));
      await sql.end({ timeout: 0 });
      await closeContext(ctx);
      await database.remove();
    },
  };
}
