import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { transaction } from "@/lib/kernel/context";
import { createEndpoint, type EndpointChanges } from "@/lib/registers/outbox/endpoints/save";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import { adminOf } from "./sides";

/** Acknowledges every request, at once or after `takesMs`, or none. */
export async function startReceiver({ hangs = false, takesMs = 0 } = {}) {
  const arrivals = new Map<string, number>();
  const server = createServer((request, response) => {
    arrivals.set(String(request.headers["webhook-id"]), performance.now());
    if (hangs) return;
    const acknowledge = () => response.writeHead(200, { "content-type": "text/plain", "content-length": 2 }).end("OK");
    request.resume().on("end", takesMs > 0 ? () => setTimeout(acknowledge, takesMs) : acknowledge);
  }).listen({ port: 0, host: "127.0.0.1", backlog: 2048 });
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/in`;
  return { url, server, arrivals, close: () => server.close().closeAllConnections() };
}

export async function addEndpoint(scratch: Scratch, url: string, settings: EndpointChanges = {}) {
  const admin = await adminOf(scratch);
  return transaction(scratch.ctx, (tx) => createEndpoint(tx, admin, { ...settings, url, mode: "live" }));
}

export const delivered = ({ sql }: Scratch) =>
  until("the outbox to drain", async () => (await sql`select from backlog order by seq desc limit 1`).length === 0, {
    limitMs: 600_000,
  });
