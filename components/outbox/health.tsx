"use client";

import { StatusBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Histogram } from "@/components/ui/charts/histogram";
import { formatCount, formatDuration, plural } from "@/components/ui/format";
import { Stat, Stats } from "@/components/ui/stat";
import { Time, useNow } from "@/components/ui/time";
import type { Tone } from "@/components/ui/tone";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { COUNT_LIMIT } from "@/lib/registers/outbox/limits";
import type { Endpoint } from "./types";

type Health = Endpoint["health"];

export const formatCapped = (count: number) =>
  count >= COUNT_LIMIT ? `${formatCount(COUNT_LIMIT)}+` : formatCount(count);

/** An endpoint's success rate, rounded down so that 100% means no failure at all. */
export const formatRate = ({ successRate }: Health) =>
  successRate === null ? "—" : `${Math.floor(successRate * 1000) / 10}%`;

export const formatLatency = ({ meanLatencyMs }: Health) =>
  meanLatencyMs === null ? "—" : formatDuration(meanLatencyMs);

const OUTAGE_TONES: Partial<Record<Health["status"], Tone>> = { failing: "warning", down: "danger" };

export function EndpointStatus({ endpoint: { health } }: { endpoint: Endpoint }) {
  const { status, attempts } = health;
  return <StatusBadge status={status === "healthy" && attempts === 0 ? "idle" : status} tone={OUTAGE_TONES[status]} />;
}

export function EndpointTrouble({ endpoint: { health } }: { endpoint: Endpoint }) {
  const { status, failingSince, lastFailure } = health;
  if (status === "paused")
    return (
      <Banner tone="warning" title="Paused">
        Its messages wait, and leave in order when it is resumed.
      </Banner>
    );
  if (!failingSince || status === "healthy") return null;
  return (
    <Banner
      tone={OUTAGE_TONES[status] ?? "warning"}
      title={
        <>
          Nothing acknowledged since <Time value={failingSince} format="minute" />
        </>
      }
    >
      Last failure: {lastFailure}
      {status === "down" && " It gets one request every few seconds; once it acknowledges, its backlog leaves."}
    </Banner>
  );
}

const SERIES = [
  { key: "acknowledged", label: "Acknowledged", tone: "success" },
  { key: "failed", label: "Failed", tone: "warning" },
] as const;

export function EndpointHealth({ endpoint: { id, health } }: { endpoint: Endpoint }) {
  const thisHour = Math.floor(useNow() / HOUR_MS) * HOUR_MS;
  const buckets = Array.from({ length: DAY_MS / HOUR_MS }, (_, index) => {
    const from = thisHour - DAY_MS + (index + 1) * HOUR_MS;
    const { acknowledged, failed } = health.hours.find(({ hour }) => hour.getTime() === from) ?? {};
    return { from: new Date(from), to: new Date(from + HOUR_MS), counts: { acknowledged, failed } };
  });
  const messages = (tab: string) => `/messages?endpoint=${id}&tab=${tab}`;
  const oldest = health.oldestWaitingAt && (
    <>
      Oldest written <Time value={health.oldestWaitingAt} />
    </>
  );
  return (
    <>
      <Stats>
        <Stat
          label="Success rate"
          value={formatRate(health)}
          hint={`${plural(health.attempts, "attempt")} in 24 hours`}
        />
        <Stat label="Latency" value={formatLatency(health)} hint="Mean, in 24 hours" />
        <Stat
          label="Backlog"
          value={formatCapped(health.queued + health.retrying)}
          hint={oldest}
          href={messages("all")}
        />
        <Stat
          label="Retrying"
          value={formatCapped(health.retrying)}
          tone={health.retrying > 0 ? "warning" : undefined}
          href={messages("retrying")}
        />
        <Stat
          label="Undelivered"
          value={formatCapped(health.undelivered)}
          tone={health.undelivered > 0 ? "danger" : undefined}
          href={messages("undelivered")}
        />
      </Stats>
      {health.attempts > 0 && <Histogram label="Attempts by hour" series={SERIES} buckets={buckets} />}
    </>
  );
}
