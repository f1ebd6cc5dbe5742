import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Context } from "@/lib/kernel/context";
import type { Headers } from "@/lib/kernel/http";
import { Refusal } from "@/lib/kernel/refusal";
import { createNodeHandlers, REST_PREFIX, RPC_PREFIX } from "@/lib/service/api/handlers";
import { DEBIT_PATH, quickDebit } from "@/lib/service/api/quick-debit";
import { hasSmallBody, readApiBody } from "./api-body";
import { stampClientAddress } from "./client-address";
import { isCrossSite } from "./cross-site";
import type { Incoming } from "./incoming";
import { answerIntake } from "./intake";
import { answerApi, API_HEADERS } from "./routes";

const INTAKE_PATH = /^\/api\/hooks\/([^/?]+)\/?(?:\?|$)/;
/** The router reads such a body by itself, outside any budget. It is less than a request's headers may be. */
const UNGUARDED_BODY_BYTES = 8192;
const JSON_HEADERS = { ...Object.fromEntries(API_HEADERS), "content-type": "application/json" };

/** Answers /api itself, since Next's router is slower than all the work of a notification. The rest is for `pages`. */
export function createRequestHandler(ctx: Context, pages?: RequestListener): RequestListener {
  const { rest, rpc } = createNodeHandlers();

  async function serveIntake(slug: string, incoming: Incoming, response: ServerResponse): Promise<void> {
    const reply = await answerIntake(ctx, slug, incoming);
    response.writeHead(reply.status, { "content-length": Buffer.byteLength(reply.body), ...reply.headers });
    response.end(reply.body);
  }

  async function serveApi(incoming: Incoming, request: IncomingMessage, response: ServerResponse): Promise<void> {
    stampClientAddress(incoming.headers, ctx.settings.trustedProxies, request.socket.remoteAddress);
    // The usual call needs no guard, and so skips the cost of becoming a fetch Request.
    if (hasSmallBody(incoming, UNGUARDED_BODY_BYTES) && !isCrossSite(ctx.settings.publicUrl, incoming)) {
      const walletId = incoming.method === "POST" && DEBIT_PATH.exec(incoming.url)?.[1];
      if (walletId) return serveDebit(walletId, incoming, response);
      response.setHeaders(API_HEADERS);
      const context = { ctx, headers: incoming.headers };
      const { matched } = await (incoming.url.startsWith(RPC_PREFIX)
        ? rpc.handle(request, response, { prefix: RPC_PREFIX, context })
        : rest.handle(request, response, { prefix: REST_PREFIX, context }));
      if (matched) return;
    }
    return serveGuarded(incoming, response);
  }

  async function serveDebit(walletId: string, incoming: Incoming, response: ServerResponse): Promise<void> {
    const body = await readApiBody(ctx, incoming);
    const reply = await quickDebit(ctx, walletId, incoming.headers, body);
    if (!reply) return serveGuarded({ ...incoming, body: Readable.from([body]) }, response);
    const text = JSON.stringify(reply.json);
    response.writeHead(reply.status, { "content-length": Buffer.byteLength(text), ...JSON_HEADERS }).end(text);
  }

  async function serveGuarded(incoming: Incoming, response: ServerResponse): Promise<void> {
    const answer = await answerApi(ctx, incoming);
    response.setHeaders(answer.headers).setHeader("set-cookie", answer.headers.getSetCookie()).writeHead(answer.status);
    await pipeline(answer.body ?? [], response);
  }

  return (request, response) => {
    const { method = "GET", url = "/" } = request;
    if (pages && !url.startsWith("/api/")) {
      // No page takes a body, and Next would hold one in memory.
      if (method === "GET" || method === "HEAD") return pages(request, response);
      response.writeHead(405, { allow: "GET, HEAD" }).end();
      return;
    }

    const incoming = { method, url, headers: request.headers as Headers, body: request };
    const slug = method === "POST" ? INTAKE_PATH.exec(url)?.[1] : undefined;
    (slug ? serveIntake(slug, incoming, response) : serveApi(incoming, request, response)).catch((err: unknown) => {
      if (response.destroyed) return;
      if (!(err instanceof Refusal)) ctx.log.error({ err }, "a request failed");
      if (response.headersSent) response.destroy();
      else response.writeHead(503).end();
    });
  };
}
