"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, type Inputs } from "@/components/api/client";
import { statusTone } from "@/components/ui/badge";
import { Histogram } from "@/components/ui/charts/histogram";
import { humanize } from "@/components/ui/format";
import type { Range } from "@/components/ui/list/filters";
import { Loading } from "@/components/ui/query-boundary";
import type { NotificationState } from "@/db/schema/inbox";

export const STATES = [
  "applied",
  "unchanged",
  "ignored",
  "queued",
  "waiting",
  "retrying",
  "exception",
] as const satisfies readonly NotificationState[];

interface OutcomeHistogramProps {
  filter: Inputs["notifications"]["histogram"];
  onRange: (range: Required<Range>) => void;
}

export function OutcomeHistogram({ filter, onRange }: OutcomeHistogramProps) {
  const { data, error } = useQuery(
    api.notifications.histogram.queryOptions({
      input: filter,
      placeholderData: keepPreviousData,
    }),
  );
  if (!data) return error ? null : <Loading rows={3} />;
  const { buckets } = data;
  const series = STATES.filter(
    (state) => state === (filter.state ?? "applied") || buckets.some(({ counts }) => counts[state]),
  );
  return (
    <Histogram
      label="Notifications by outcome"
      series={series.map((state) => ({ key: state, label: humanize(state), tone: statusTone(state) }))}
      buckets={buckets}
      onRange={onRange}
    />
  );
}
