import { once } from "node:events";
import { createServer } from "node:http";
import { MAX_BODY_BYTES } from "@/lib/intake/receiving/receive";
import type { Headers } from "@/lib/kernel/http";
import { found } from "@/lib/kernel/refusal";
import type { Arrival } from "@/lib/providers/contract/provider";
import { readBody } from "@/server/read-body";

/** Plain node:http, which acknowledges each request once `take` has committed it. */
export async function serveHooks(port: number, take: (slug: string, arrival: Arrival) => Promise<unknown>) {
  const server = createServer((request, response) => {
    async function receive(): Promise<void> {
      const headers = request.headers as Headers;
      const body = found(await readBody({ method: "POST", url: "", headers, body: request }, MAX_BODY_BYTES), "body");
      await take(request.url?.slice("/api/hooks/".length) ?? "", { headers, body, receivedAt: new Date() });
      response.writeHead(200, { "content-type": "text/plain", "content-length": 2 }).end("OK");
    }
    receive().catch((error: unknown) => {
      console.error(error);
      response.writeHead(503).end();
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  console.log("The baseline is running.");
}
