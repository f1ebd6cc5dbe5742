import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { transaction } from "@/lib/kernel/context";
import { createEndpoint } from "@/lib/registers/outbox/endpoints/save";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import { adminOf } from "./sides";

/** Acknowledges every request, or none. */
export async function startReceiver({ hangs = false } = {}) {
  const arrivals = new Map<string, number>();
  const server = createServer((request, response) => {
    arrivals.set(String(request.headers["webhook-id"]), performance.now());
    if (!hangs)
      request
        .resume()
        .on("end", () => response.writeHead(200, { "content-type": "text/plain", "content-length": 2 }).end("OK"));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/in`;
  return { url, server, arrivals, close: () => server.close().closeAllConnections() };
}

export async function addEndpoint(scratch: Scratch, url: string) {
  const admin = await adminOf(scratch);
  return transaction(scratch.ctx, (tx) => createEndpoint(tx, admin, { url, mode: "live" }));
}

export const delivered = ({ sql }: Scratch) =>
  until("the outbox to drain", async () => (await sql`select from backlog order by seq desc limit 1`).length === 0, {
    limitMs: 600_000,
  });
