import { randomBytes } from "node:crypto";
import type { RequestListener } from "node:http";
import type { Context } from "@/lib/kernel/context";
import { loadLaunchSettings, loadSettings, type Settings } from "@/lib/kernel/settings";
import { startWatch, startWorker } from "@/lib/service/worker/worker";
import { listen } from "@/server/listen";
import { servePages } from "@/server/pages";
import { createRequestHandler } from "@/server/request-handler";
import { openDemo } from "@/tools/demo/demo";
import { DOOR_PATH, withDoor } from "@/tools/demo/door";
import { createScratchCluster, type ScratchCluster } from "@/tools/scratch/cluster";
import { freePort } from "@/tools/scratch/launch";
import { withContext } from "./installation";
import { stopSignal } from "./stop-signal";

/** Next's own routes read the environment too, so nothing of a real installation is left in it. */
function replaceSettings(port: number, { databaseUrl, folder }: ScratchCluster): Settings {
  for (const name of Object.keys(process.env)) if (name.startsWith("QUITTANCE_")) process.env[name] = "";
  Object.assign(process.env, {
    HOST: "127.0.0.1",
    PORT: String(port),
    DATABASE_URL: databaseUrl,
    QUITTANCE_BACKUP_DIR: `${folder}/backups`,
    QUITTANCE_SECRET_KEY: randomBytes(32).toString("hex"),
    QUITTANCE_PRIVATE_HOSTS: "127.0.0.1",
    QUITTANCE_LOG_LEVEL: "error",
  });
  return loadSettings(process.env);
}

async function show(ctx: Context, signal: AbortSignal): Promise<void> {
  const { settings } = ctx;
  let handle: RequestListener = (_, response) =>
    response.writeHead(503, { refresh: "2", "content-type": "text/plain" }).end("The demo is making its history.");
  const listener = await listen(settings, (request, response) => handle(request, response));
  try {
    const demo = await openDemo(ctx, signal);
    handle = withDoor(ctx, demo.password, createRequestHandler(ctx, servePages(ctx)));
    const background = [startWatch(ctx), startWorker(ctx)];
    console.error(
      `The demo is running. This link signs you in:\n\n  ${settings.publicUrl}${DOOR_PATH}\n\n` +
        "An exception, a gap, an undelivered message and a pending top-up wait for you.\n" +
        "Ctrl-C stops it and removes its data.",
    );
    try {
      await demo.keepTrading();
    } finally {
      await Promise.all(background.map((task) => task.stop()));
      demo.close();
    }
  } finally {
    await listener.drain();
  }
}

/** Of the settings it takes only PORT. Its database is a cluster of its own in a temporary folder. */
export async function demo(): Promise<void> {
  const stopping = new AbortController();
  void stopSignal().then(() => stopping.abort());
  const { PORT } = process.env;
  const port = PORT ? loadLaunchSettings({ PORT }).port : await freePort();
  console.error("Making a throwaway database with a few weeks of history. This takes a moment.");
  const cluster = await createScratchCluster();
  try {
    await withContext(replaceSettings(port, cluster), (ctx) => show(ctx, stopping.signal));
  } catch (error) {
    if (!stopping.signal.aborted) throw error;
  } finally {
    await cluster.remove();
  }
}
