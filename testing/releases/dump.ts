// Backs up the demo's history as this release stores it, beside what the API shows of it.
import { copyFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { withContext } from "@/cli/installation";
import { loadSettings } from "@/lib/kernel/settings";
import { randomHex } from "@/lib/providers/sampling/notification";
import { backUp } from "@/lib/service/host/backups/back-up";
import { prepareInstallation } from "@/lib/service/host/startup";
import { openDemo } from "@/tools/demo/demo";
import { createScratchCluster } from "@/tools/scratch/cluster";
import { freePort } from "@/tools/scratch/launch";
import manifest from "@/package.json" with { type: "json" };
import { listen } from "@/server/listen";
import { createRequestHandler } from "@/server/request-handler";
import { apiClient } from "../api-client";
import { readFigures, SAMPLE_KEY } from "./figures";

const stem = path.join(import.meta.dirname, manifest.version);
const cluster = await createScratchCluster();
const settings = loadSettings({
  PORT: String(await freePort()),
  DATABASE_URL: cluster.databaseUrl,
  QUITTANCE_SECRET_KEY: SAMPLE_KEY,
  QUITTANCE_PRIVATE_HOSTS: "127.0.0.1",
  QUITTANCE_LOG_LEVEL: "error",
});

await withContext(settings, async (running) => {
  (await openDemo(running, new AbortController().signal)).close();
  const at = new Date();
  const ctx = { ...running, now: () => at };
  // A backup records where it was written, which must not be somebody's checkout.
  const backup = path.join(tmpdir(), `quittance-${manifest.version}.dump`);
  await backUp(ctx, backup);
  await copyFile(backup, `${stem}.dump`).finally(() => rm(backup));

  const adminKey = randomHex(48);
  await prepareInstallation({ ...ctx, settings: { ...settings, adminEmail: "admin@example.com", adminKey } });
  const listener = await listen(settings, createRequestHandler(ctx));
  const figures = await readFigures(apiClient(settings.publicUrl, adminKey)).finally(() => listener.drain());
  await writeFile(`${stem}.json`, `${JSON.stringify({ publicUrl: settings.publicUrl, figures }, null, 1)}\n`);
}).finally(() => cluster.remove());
