import { and, eq, gt, inArray, sql } from "drizzle-orm";
import { z } from "zod";
import { ACK_RULES, ENDPOINT_FORMATS, endpointHours, endpoints, type Endpoint } from "@/db/schema/outbox";
import { users } from "@/db/schema/people";
import { sources } from "@/db/schema/sources";
import { mode, person } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { found } from "@/lib/kernel/refusal";
import { providerOf } from "@/lib/providers/registry";
import { countInState, headOfEndpoint, inIndexOrder } from "../backlog";
import { headersOf } from "../headers";
import { COUNT_LIMIT } from "../limits";
import { FAILURES_BEFORE_PROBING, FAILURES_OF_AN_OUTAGE, isProbed } from "../sending/pace";
import { isWebhook } from "./change";
import { ENDPOINT_STATUSES, statusOf } from "./status";

const count = z.int().describe(`Counted up to ${COUNT_LIMIT}.`);

export const endpointView = z.object({
  id: z.string(),
  name: z.string(),
  url: z.string(),
  mode,
  format: z.enum(ENDPOINT_FORMATS),
  borrowsSecret: z.boolean().describe("It signs with its source's secret."),
  headerNames: z.array(z.string()).describe("Those of its own headers. Their values are never shown."),
  rateLimit: z.int().nullable(),
  maxInFlight: z.int(),
  listener: z.boolean().describe("`quittance listen` fetches its messages."),
  testable: z.boolean().describe("Whether it can be sent a test."),
  sources: z.array(z.string()),
  types: z.array(z.string()),
  originals: z.boolean(),
  ack: z.enum(ACK_RULES),
  strictOrder: z.boolean(),
  paused: z.boolean(),
  owner: person,
  previousSecretUntil: z.date().nullable().describe("Set while the secret before the last rotation still signs too."),
  createdAt: z.date(),
  health: z.object({
    status: z
      .enum(ENDPOINT_STATUSES)
      .describe(
        `Failing after ${FAILURES_OF_AN_OUTAGE} failures in a row, and down after ${FAILURES_BEFORE_PROBING}. Otherwise the worst state among its messages.`,
      ),
    failingSince: z.date().nullable().describe("No attempt has been acknowledged since."),
    lastFailure: z.string().nullable(),
    probed: z.boolean().describe("It seems down, and gets one request every few seconds until it acknowledges."),
    queued: count,
    retrying: count,
    undelivered: count,
    oldestWaitingAt: z.date().nullable(),
    attempts: z.int().describe("In the last 24 hours, as are the rate and the latency."),
    successRate: z.number().nullable(),
    meanLatencyMs: z.int().nullable(),
    hours: z.array(z.object({ hour: z.date(), acknowledged: z.int(), failed: z.int() })),
  }),
});

export type EndpointView = z.infer<typeof endpointView>;

const ownId = sql`endpoints.id`;

export const backlogFigures = {
  queued: countInState(ownId, "queued"),
  retrying: countInState(ownId, "retrying"),
  undelivered: countInState(ownId, "undelivered"),
  oldestWaitingAt: sql<Date | null>`(select oldest.created_at from messages oldest
    where oldest.endpoint_id = ${ownId} and oldest.seq = ${headOfEndpoint(ownId)})`.mapWith(endpoints.createdAt),
};

function summarize(hours: (typeof endpointHours.$inferSelect)[]) {
  const total = (field: "acknowledged" | "failed" | "durationMs") => hours.reduce((sum, hour) => sum + hour[field], 0);
  const attempts = total("acknowledged") + total("failed");
  return {
    attempts,
    successRate: attempts > 0 ? total("acknowledged") / attempts : null,
    meanLatencyMs: attempts > 0 ? Math.round(total("durationMs") / attempts) : null,
    hours,
  };
}

export async function listEndpoints(ctx: Context, onlyId?: string): Promise<EndpointView[]> {
  const now = ctx.now();
  const rows = await inIndexOrder(ctx, ({ db }) =>
    db
      .select({ endpoint: endpoints, owner: users, ...backlogFigures })
      .from(endpoints)
      .innerJoin(users, eq(users.id, endpoints.ownerId))
      .where(and(isWebhook, onlyId ? eq(endpoints.id, onlyId) : undefined))
      .orderBy(endpoints.id),
  );
  const ids = rows.map(({ endpoint }) => endpoint.id);
  const hours = await ctx.db
    .select()
    .from(endpointHours)
    .where(and(inArray(endpointHours.endpointId, ids), gt(endpointHours.hour, later(now, -DAY_MS))))
    .orderBy(endpointHours.hour);
  const slugs = await ctx.db.select({ id: sources.id, slug: sources.slug, provider: sources.provider }).from(sources);
  const hasHarmless = ({ sourceIds }: Endpoint) =>
    slugs.some((source) => sourceIds.includes(source.id) && providerOf(source).sender.harmless !== undefined);
  return rows.map(({ endpoint, owner, ...figures }) =>
    // Parsing leaves out every field that the view does not name, the sealed secrets among them.
    endpointView.parse({
      ...endpoint,
      owner,
      headerNames: Object.keys(headersOf(ctx, endpoint)),
      listener: endpoint.listensUntil !== null,
      testable: endpoint.listensUntil === null && (endpoint.format === "quittance" || hasHarmless(endpoint)),
      sources: slugs.filter(({ id }) => endpoint.sourceIds.includes(id)).map(({ slug }) => slug),
      previousSecretUntil: (endpoint.previousSecretUntil ?? now) > now ? endpoint.previousSecretUntil : null,
      health: {
        ...endpoint,
        ...figures,
        ...summarize(hours.filter(({ endpointId }) => endpointId === endpoint.id)),
        status: statusOf(endpoint, figures),
        probed: isProbed(endpoint),
      },
    }),
  );
}

export const readEndpoint = async (ctx: Context, id: string): Promise<EndpointView> =>
  found((await listEndpoints(ctx, id))[0], "endpoint");
