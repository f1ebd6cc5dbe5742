// Everything under /api but intake. The packaged server and the Next route handler both answer through this.
import { perProcess, type Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { AUTH_PREFIX, handleAuth } from "@/lib/service/api/auth-handler";
import { refusalFor } from "@/lib/service/api/failure";
import { createFetchHandlers, REST_PREFIX, RPC_PREFIX } from "@/lib/service/api/handlers";
import { isStatementUpload, receiveStatement } from "@/lib/service/api/statement-upload";
import { readApiBody } from "./api-body";
import { isCrossSite } from "./cross-site";
import type { Incoming } from "./incoming";
import { SERVICE_ROUTES } from "./service-routes";

/** A reply may hold a provider's bytes or a person's file: no browser may run it, guess its type or keep it. */
export const API_HEADERS = new Map([
  ["cache-control", "no-store"],
  ["content-security-policy", "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads"],
  ["x-content-type-options", "nosniff"],
]);

const fetchHandlers = perProcess(createFetchHandlers);

async function toRequest(ctx: Context, incoming: Incoming): Promise<Request> {
  const { method, url, headers } = incoming;
  const body = method === "GET" || method === "HEAD" ? undefined : await readApiBody(ctx, incoming);
  const init = { method, headers, body: body?.length ? body : undefined };
  return new Request(ctx.settings.publicUrl + url, init as RequestInit);
}

async function dispatch(ctx: Context, incoming: Incoming): Promise<Response> {
  if (isCrossSite(ctx.settings.publicUrl, incoming)) throw new Refusal(403, "Requests from another site are refused.");
  const [path = ""] = incoming.url.split("?");
  const route = SERVICE_ROUTES[`${incoming.method} ${path}`];
  if (route) return route(ctx, incoming);

  if (isStatementUpload(incoming)) return receiveStatement(ctx, incoming);

  const request = await toRequest(ctx, incoming);
  if (path.startsWith(AUTH_PREFIX)) return handleAuth(ctx, request);
  const { rest, rpc } = fetchHandlers(ctx);
  const context = { ctx, headers: incoming.headers };
  const { response } = await (path.startsWith(RPC_PREFIX)
    ? rpc.handle(request, { prefix: RPC_PREFIX, context })
    : rest.handle(request, { prefix: REST_PREFIX, context }));
  if (!response) throw new Refusal(404, `There is no route ${incoming.method} ${path}. /reference lists them all.`);
  return response;
}

export async function answerApi(ctx: Context, incoming: Incoming): Promise<Response> {
  const response = await dispatch(ctx, incoming).catch((error: unknown) => {
    const { status, message, details } = refusalFor(ctx, error);
    return Response.json({ message, data: details }, { status });
  });
  for (const [name, value] of API_HEADERS) if (!response.headers.has(name)) response.headers.set(name, value);
  return response;
}
