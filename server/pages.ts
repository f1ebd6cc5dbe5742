import { once } from "node:events";
import { request as forward, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import { isIPv6 } from "node:net";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { Worker } from "node:worker_threads";
import type { Context } from "@/lib/kernel/context";

const LOOPBACK_OF: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** Where the pages call the API while the server draws them. */
function ownOrigin(host: string, port: number): string {
  const address = LOOPBACK_OF[host] ?? host;
  return `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
}

/** Serves the dashboard from a thread that the first visit starts, so that intake never waits for Next. */
export function servePages({ settings: { host, port }, log }: Context): RequestListener {
  let started: Promise<number> | undefined;

  async function startThread(): Promise<number> {
    const { threadUrl } = await import("./pages-thread");
    const env = {
      ...process.env,
      NEXT_TELEMETRY_DISABLED: "1",
      // Where the build is. It also tells instrumentation.ts that the database is prepared already.
      QUITTANCE_PACKAGED: path.dirname(import.meta.dirname),
      QUITTANCE_OWN_ORIGIN: ownOrigin(host, port),
    };
    const thread = new Worker(threadUrl, { workerData: { host, port }, env });
    // Next reports on its start whatever it is told, and standard output is for the log's JSON lines only.
    thread.stdout.unpipe().resume();
    thread.on("error", (err) => log.error({ err }, "the dashboard stopped"));
    thread.on("exit", () => {
      started = undefined;
    });
    const [threadPort] = (await once(thread, "message")) as [number];
    thread.unref();
    return threadPort;
  }

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, url, headers } = request;
    started ??= startThread();
    const inner = forward({ host: "127.0.0.1", port: await started, method, path: url, headers });
    const [[reply]] = (await Promise.all([once(inner, "response"), pipeline(request, inner)])) as [
      [IncomingMessage],
      void,
    ];
    // Whether the visitor's connection stays open is for this server to say.
    delete reply.headers.connection;
    await pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.headers));
  }

  return (request, response) =>
    void relay(request, response).catch(() =>
      response.headersSent ? response.destroy() : response.writeHead(503).end(),
    );
}
