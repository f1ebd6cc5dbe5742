// Everything under /api but intake. The packaged server and the Next route handler both answer through this.
import { isOutage } from "@/db/errors";
import { createFetchHandlers, REST_PREFIX, RPC_PREFIX } from "@/lib/api/handlers";
import { authenticate } from "@/lib/auth/authenticate";
import { AUTH_PREFIX, handleAuth } from "@/lib/auth/handler";
import { perProcess, type Context } from "@/lib/context";
import { SECOND_MS } from "@/lib/durations";
import { canStore } from "@/lib/operations/health";
import { Refusal } from "@/lib/refusal";
import { runDueWork } from "@/lib/worker/worker";
import { readApiBody } from "./api-body";
import { isCrossSite } from "./cross-site";
import type { Incoming } from "./incoming";

/** Well inside the 30 seconds after which schedulers and proxies commonly give up. */
const BACKGROUND_BUDGET_MS = 15 * SECOND_MS;

/** A reply may hold a provider's bytes or a person's file: no browser may run it, guess its type or keep it. */
export const API_HEADERS = new Map([
  ["cache-control", "no-store"],
  ["content-security-policy", "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads"],
  ["x-content-type-options", "nosniff"],
]);

const fetchHandlers = perProcess(createFetchHandlers);

async function health(ctx: Context): Promise<Response> {
  if (!(await canStore(ctx))) throw new Refusal(503, "The database cannot store a notification.");
  return Response.json({ status: "ok" });
}

async function background(ctx: Context, { headers }: Incoming): Promise<Response> {
  const actor = await authenticate(ctx, headers);
  if (!actor?.keyId) throw new Refusal(401, "Send an API key as `Authorization: Bearer <key>`.");
  const result = await runDueWork(ctx, BACKGROUND_BUDGET_MS);
  if (result.failed.length === 0) return Response.json(result);
  return Response.json({ ...result, message: `Some work failed: ${result.failed.join(", ")}.` }, { status: 500 });
}

const ROUTES: Record<string, (ctx: Context, incoming: Incoming) => Promise<Response>> = {
  "GET /api/health": health,
  "HEAD /api/health": health,
  "GET /api/process": background,
  "POST /api/process": background,
};

async function toRequest(ctx: Context, incoming: Incoming): Promise<Request> {
  const { method, url, headers } = incoming;
  const body = method === "GET" || method === "HEAD" ? undefined : await readApiBody(ctx, incoming);
  const init = { method, headers, body: body?.length ? body : undefined };
  return new Request(ctx.settings.publicUrl + url, init as RequestInit);
}

async function dispatch(ctx: Context, incoming: Incoming): Promise<Response> {
  if (isCrossSite(ctx.settings.publicUrl, incoming)) throw new Refusal(403, "Requests from another site are refused.");
  const [path = ""] = incoming.url.split("?");
  const route = ROUTES[`${incoming.method} ${path}`];
  if (route) return route(ctx, incoming);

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

function toRefusal(ctx: Context, error: unknown): { status: number; message: string } {
  if (error instanceof Refusal) return error;
  ctx.log.error({ err: error }, "a request failed");
  return isOutage(error)
    ? { status: 503, message: "The database cannot be reached. Try again shortly." }
    : { status: 500, message: "Quittance failed on this request. Its log has the cause." };
}

export async function answerApi(ctx: Context, incoming: Incoming): Promise<Response> {
  const response = await dispatch(ctx, incoming).catch((error: unknown) => {
    const { status, message } = toRefusal(ctx, error);
    return Response.json({ message }, { status });
  });
  for (const [name, value] of API_HEADERS) if (!response.headers.has(name)) response.headers.set(name, value);
  return response;
}
