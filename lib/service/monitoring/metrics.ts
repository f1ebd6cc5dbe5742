// Figures about work come from the database, so every process gives the same ones and a restart resets none.
import { eq, sql } from "drizzle-orm";
import { collectDefaultMetrics, Counter, Gauge, Registry } from "prom-client";
import { SEVERITIES } from "@/db/schema/exceptions";
import { inboxTotals, NOTIFICATION_STATES, receipts } from "@/db/schema/inbox";
import { ENDPOINT_KINDS, endpointHours, endpoints } from "@/db/schema/outbox";
import { rejectionTotals } from "@/db/schema/rejections";
import { sources } from "@/db/schema/sources";
import { perProcess, type Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { readBacklog } from "@/lib/oversight/alerts/backlog-silence";
import { workerState } from "@/lib/oversight/alerts/worker-silence";
import { openWork } from "@/lib/registers/exceptions/open-work";
import { outboxHealth } from "@/lib/registers/outbox/endpoints/health";

const processMetrics = perProcess(() => {
  const register = new Registry();
  collectDefaultMetrics({ register });
  return register;
});

const intakeReplies = perProcess(() => new Map<number, number>([200, 401, 404, 413, 503].map((status) => [status, 0])));

/** Counted in the process, since a request that could not be stored leaves no trace in the database. */
export function countIntakeReply(ctx: Context, status: number): void {
  const counts = intakeReplies(ctx);
  counts.set(status, (counts.get(status) ?? 0) + 1);
}

type Sample = [labels: Record<string, string | number>, value: number];
type Metric = [type: "counter" | "gauge", name: string, help: string, samples: Sample[]];

const total = (rows: { count: number }[]) => rows.reduce((sum, { count }) => sum + count, 0);
const secondsSince = (ctx: Context, time: Date | null | undefined) =>
  time ? Math.max(0, (ctx.now().getTime() - time.getTime()) / SECOND_MS) : 0;

async function inboxMetrics(ctx: Context): Promise<Metric[]> {
  const [bySource, states, repeats, backlog, worker] = await Promise.all([
    ctx.db
      .select({
        id: sources.id,
        source: sources.slug,
        rejected: sql`coalesce(sum(${rejectionTotals.count}), 0)`.mapWith(Number),
      })
      .from(sources)
      .leftJoin(rejectionTotals, eq(rejectionTotals.sourceId, sources.id))
      .groupBy(sources.id),
    ctx.db
      .select({
        id: inboxTotals.sourceId,
        state: inboxTotals.state,
        count: sql`sum(${inboxTotals.count})`.mapWith(Number),
      })
      .from(inboxTotals)
      .groupBy(inboxTotals.sourceId, inboxTotals.state),
    ctx.db
      .select({ id: receipts.sourceId, count: sql`count(*)`.mapWith(Number) })
      .from(receipts)
      .where(sql`${receipts.kind} <> 'first'`)
      .groupBy(receipts.sourceId),
    readBacklog(ctx),
    workerState(ctx),
  ]);
  const countsOf = (id: number) => states.filter((row) => row.id === id);
  return [
    [
      "gauge",
      "backlog_age_seconds",
      "How long the oldest due notification has waited, bulk work aside.",
      [[{}, secondsSince(ctx, backlog.dueSince)]],
    ],
    [
      "gauge",
      "worker_running",
      "1 unless no worker has been seen for longer than the alert settings allow.",
      [[{}, Number(!worker.stoppedSince)]],
    ],
    [
      "gauge",
      "notifications",
      "Notifications by state; retries are those in the state retrying.",
      bySource.flatMap(({ id, source }) =>
        NOTIFICATION_STATES.map((state): Sample => [
          { source, state },
          total(countsOf(id).filter((row) => row.state === state)),
        ]),
      ),
    ],
    [
      "counter",
      "notifications_received_total",
      "Notifications stored, repeats aside.",
      bySource.map(({ id, source }) => [{ source }, total(countsOf(id))]),
    ],
    [
      "counter",
      "repeats_total",
      "Notifications that a provider sent again.",
      bySource.map(({ id, source }) => [{ source }, total(repeats.filter((row) => row.id === id))]),
    ],
    [
      "counter",
      "rejections_total",
      "Requests that failed verification.",
      bySource.map(({ source, rejected }) => [{ source }, rejected]),
    ],
    [
      "counter",
      "intake_replies_total",
      "Replies of this process's intake.",
      [...intakeReplies(ctx)].map(([status, count]) => [{ status }, count]),
    ],
  ];
}

async function exceptionMetrics(ctx: Context): Promise<Metric[]> {
  const open = await openWork(ctx);
  const bySeverity = (rows: typeof open) =>
    SEVERITIES.map((severity): Sample => [{ severity }, total(rows.filter((row) => row.severity === severity))]);
  return [
    ["gauge", "exceptions_open", "Open exceptions.", bySeverity(open)],
    [
      "gauge",
      "exceptions_overdue",
      "Open exceptions that are past their due time.",
      bySeverity(open.filter((row) => row.overdue)),
    ],
  ];
}

async function outboxMetrics(ctx: Context): Promise<Metric[]> {
  const { waiting, undelivered, failingEndpoints, oldestWaitingAt } = await outboxHealth(ctx);
  const attempts = await ctx.db
    .select({
      kind: endpoints.kind,
      acknowledged: sql`sum(${endpointHours.acknowledged})`.mapWith(Number),
      failed: sql`sum(${endpointHours.failed})`.mapWith(Number),
    })
    .from(endpointHours)
    .innerJoin(endpoints, eq(endpoints.id, endpointHours.endpointId))
    .groupBy(endpoints.kind);
  const attemptsTo = (kind: string) =>
    (["acknowledged", "failed"] as const).map((outcome): Sample => [
      { kind, outcome },
      attempts.find((row) => row.kind === kind)?.[outcome] ?? 0,
    ]);
  return [
    [
      "counter",
      "message_attempts_total",
      "Attempts to send a message or an alert.",
      ENDPOINT_KINDS.flatMap(attemptsTo),
    ],
    ["gauge", "messages_waiting", "Messages that are queued or being retried.", [[{}, waiting]]],
    ["gauge", "messages_undelivered", "Messages that have used all their attempts.", [[{}, undelivered]]],
    [
      "gauge",
      "message_age_seconds",
      "The age of the oldest waiting message.",
      [[{}, secondsSince(ctx, oldestWaitingAt)]],
    ],
    ["gauge", "endpoints_failing", "Endpoints whose attempts are failing.", [[{}, failingEndpoints]]],
  ];
}

export async function readMetrics(ctx: Context): Promise<{ text: string; contentType: string }> {
  const registry = Registry.merge([processMetrics(ctx)]);
  const metrics = await Promise.all([inboxMetrics(ctx), exceptionMetrics(ctx), outboxMetrics(ctx)]);
  for (const [type, name, help, samples] of metrics.flat()) {
    const options = {
      name: `quittance_${name}`,
      help,
      labelNames: Object.keys(samples[0]?.[0] ?? {}),
      registers: [registry],
    };
    const metric = type === "counter" ? new Counter(options) : new Gauge(options);
    for (const [labels, value] of samples) metric.inc(labels, value);
  }
  return { text: await registry.metrics(), contentType: registry.contentType };
}
