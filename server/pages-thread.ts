// Next runs in a thread of its own. In the server's, it would replace Date and put a hook on every promise.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import type { Settings } from "@/lib/kernel/settings";

export const threadUrl = new URL(import.meta.url);

/** Serves the build that ships beside this file's folder, and gives the loopback port. */
async function serve({ host, port }: Pick<Settings, "host" | "port">): Promise<number> {
  const { default: next } = await import("next");
  const app = next({ dir: path.dirname(import.meta.dirname), hostname: host, port });
  await app.prepare();
  const handle = app.getRequestHandler();
  const server = createServer(
    { keepAliveTimeout: 0 },
    (request, response) => void handle(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

parentPort?.postMessage(await serve(workerData as Settings));
