import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { Socket } from "node:net";
import type { Settings } from "@/lib/kernel/settings";

/** Longer than the 60 seconds for which common load balancers reuse an idle connection. */
const KEEP_ALIVE_MS = 65_000;
const DRAIN_LIMIT_MS = 20_000;
const IDLE_SWEEP_MS = 50;

export interface Listener {
  /** Takes no new request, and finishes those in flight. */
  drain(): Promise<void>;
}

export async function listen({ host, port }: Pick<Settings, "host" | "port">, handler: RequestListener) {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, handler).listen({ host, port, backlog: 4096 });
  await once(server, "listening").catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "EADDRINUSE" ? "another program is using that port" : error.message;
    throw new Error(`Cannot listen on HOST ${host}, PORT ${port}: ${cause}.`);
  });

  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  function closeIdle() {
    server.closeIdleConnections();
    // Browsers and fetch open connections ahead of need, which Node counts as busy.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  }

  const listener: Listener = {
    async drain() {
      // A busy connection is never idle: tell it to close after its next reply.
      server.prependListener("request", (_, response) => response.setHeader("connection", "close"));
      const sweep = setInterval(closeIdle, IDLE_SWEEP_MS);
      const limit = setTimeout(() => server.closeAllConnections(), DRAIN_LIMIT_MS);
      await once(server.close(), "close");
      clearInterval(sweep);
      clearTimeout(limit);
    },
  };
  return listener;
}
