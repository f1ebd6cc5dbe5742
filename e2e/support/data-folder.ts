import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { test as base } from "@playwright/test";
import type { Environment } from "@/lib/kernel/settings";
import { freePort, launch, type Launched } from "@/tools/scratch/launch";
import { apiClient } from "./api";
import { QUITTANCE } from "./processes";
import { ADMIN_EMAIL } from "./product";

async function prepareFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), "quittance-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const key = randomBytes(24).toString("hex");
  const env = { PORT: String(port), QUITTANCE_ADMIN_EMAIL: ADMIN_EMAIL, QUITTANCE_ADMIN_KEY: key };
  const launched: Launched[] = [];

  function run(command: string[], more: Environment = {}, options = {}) {
    launched.push(launch(command, { ...env, ...more }, { cwd: folder, ...options }));
    return launched.at(-1);
  }
  return {
    folder,
    dataDir: path.join(folder, ".quittance"),
    url,
    key,
    api: apiClient(url, key),
    run,
    command: (args: string[], more?: Environment) => run([...QUITTANCE, ...args], more).exited,
    async start(more?: Environment, command = [...QUITTANCE, "start"], options = {}) {
      const started = run(command, more, options);
      await started.printed("is running");
      return started;
    },
    async remove() {
      await Promise.all(launched.map((each) => each.stop()));
      rmSync(folder, { recursive: true });
    },
  };
}

/** `home` is an empty folder in which the product runs with no DATABASE_URL, and so on a private cluster. */
export const test = base.extend<{ home: Awaited<ReturnType<typeof prepareFolder>> }>({
  async home({}, provide) {
    const home = await prepareFolder();
    await provide(home);
    await home.remove();
  },
});
