// The routes for machines that watch or drive Quittance, which are not operations of the API.
import { watch } from "@/db/schema/alerts";
import { may, type Access } from "@/lib/kernel/access";
import { perProcess, type Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";
import { authenticate } from "@/lib/oversight/auth/authenticate";
import { canStore } from "@/lib/service/monitoring/health";
import { readMetrics } from "@/lib/service/monitoring/metrics";
import { createOpenApiDocument } from "@/lib/service/openapi/document";
import { runDueWork } from "@/lib/service/worker/worker";
import type { Incoming } from "./incoming";

/** Well inside the 30 seconds after which schedulers and proxies commonly give up. */
const BACKGROUND_BUDGET_MS = 15 * SECOND_MS;

async function requireKey(ctx: Context, { headers: { authorization } }: Incoming, access: Access): Promise<void> {
  const actor = await authenticate(ctx, { authorization });
  if (!actor) throw new Refusal(401, "Send an API key as `Authorization: Bearer <key>`.");
  if (!may(actor.role, access)) throw new Refusal(403, `A key with the role ${actor.role} cannot do this.`);
}

async function health(ctx: Context): Promise<Response> {
  if (!(await canStore(ctx))) throw new Refusal(503, "The database cannot store a notification.");
  return Response.json({ status: "ok" });
}

async function background(ctx: Context, incoming: Incoming): Promise<Response> {
  await requireKey(ctx, incoming, "app_read");
  await ctx.db.update(watch).set({ schedulerSeenAt: ctx.now() });
  const result = await runDueWork(ctx, BACKGROUND_BUDGET_MS);
  if (result.failed.length === 0) return Response.json(result);
  return Response.json({ ...result, message: `Some work failed: ${result.failed.join(", ")}.` }, { status: 500 });
}

async function metrics(ctx: Context, incoming: Incoming): Promise<Response> {
  await requireKey(ctx, incoming, "read");
  const { text, contentType } = await readMetrics(ctx);
  return new Response(text, { headers: { "content-type": contentType } });
}

const openApiText = perProcess(async (ctx) => JSON.stringify(await createOpenApiDocument(ctx.settings.publicUrl)));

async function openApi(ctx: Context): Promise<Response> {
  return new Response(await openApiText(ctx), { headers: { "content-type": "application/json" } });
}

export const SERVICE_ROUTES: Record<string, (ctx: Context, incoming: Incoming) => Promise<Response>> = {
  "GET /api/health": health,
  "HEAD /api/health": health,
  "GET /api/process": background,
  "POST /api/process": background,
  "GET /api/metrics": metrics,
  "GET /api/v1/openapi.json": openApi,
};
