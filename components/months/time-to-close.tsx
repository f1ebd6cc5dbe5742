"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Outputs } from "@/components/api/client";
import { ExportLink } from "@/components/exports/export-link";
import { Select } from "@/components/ui/form/fields";
import { formatCount, formatDay, formatDuration } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { SECOND_MS } from "@/lib/kernel/durations";

type Day = Outputs["reports"]["timeToClose"]["data"][number];

const SPANS = [30, 90, 365].map((days) => ({ value: String(days), label: `Last ${days} days` }));

export function TimeToClose() {
  const [days, setDays] = useState(30);
  const query = useQuery(api.reports.timeToClose.queryOptions({ input: { days }, placeholderData: keepPreviousData }));
  return (
    <Section
      title="Time to close"
      description="The mean time from opening to closing, of the exceptions that people closed each day."
      actions={
        <>
          <Select
            aria-label="Span"
            options={SPANS}
            value={String(days)}
            onChange={(event) => setDays(Number(event.target.value))}
          />
          <ExportLink of={api.reports.timeToClose} input={{ days }} />
        </>
      }
    >
      <QueryBoundary query={query}>{({ data }) => <Chart days={data} />}</QueryBoundary>
    </Section>
  );
}

const shortDay = ({ day }: Day) => formatDay(day, { dateStyle: "medium" });
const spell = (seconds: number) => formatDuration(seconds * SECOND_MS);

function summary(days: Day[]) {
  const total = (read: (day: Day) => number) => days.reduce((sum, day) => sum + read(day), 0);
  const closed = total((day) => day.closed);
  const healed = `${formatCount(total((day) => day.healed))} closed themselves.`;
  if (closed === 0) return `People closed none. ${healed}`;
  const mean = spell(total((day) => day.closed * (day.meanSeconds ?? 0)) / closed);
  return `People closed ${formatCount(closed)}, in ${mean} on average; ${formatCount(total((day) => day.late))} past the due time. ${healed}`;
}

/** The caption is the chart's text equivalent: it describes the whole span, or the day under the pointer. */
function Chart({ days }: { days: Day[] }) {
  const [pointed, setPointed] = useState<Day>();
  const longest = Math.max(...days.map((day) => day.meanSeconds ?? 0));
  const [first, last] = [days[0], days.at(-1)];
  return (
    <figure aria-label="Time to close" className="card flex flex-col gap-2 px-3 py-2.5">
      <figcaption className="text-muted tabular-nums">
        {pointed ? `${shortDay(pointed)}: ${summary([pointed])}` : summary(days)}
      </figcaption>
      <div aria-hidden className="border-b border-dashed text-xs text-muted">
        {longest > 0 && spell(longest)}
      </div>
      <div aria-hidden className="-mt-2 flex h-36 border-b" onPointerLeave={() => setPointed(undefined)}>
        {days.map((day) => (
          <div
            key={day.day}
            className="flex min-w-0 flex-1 items-end justify-center hover:bg-subtle"
            onPointerEnter={() => setPointed(day)}
          >
            {day.meanSeconds !== null && (
              <div
                className="min-h-0.5 w-3/4 rounded-t-xs bg-accent"
                style={{ height: `${(100 * day.meanSeconds) / (longest || 1)}%` }}
              />
            )}
          </div>
        ))}
      </div>
      <div aria-hidden className="flex justify-between text-xs text-muted">
        <span>{first && shortDay(first)}</span>
        <span>{last && shortDay(last)}</span>
      </div>
    </figure>
  );
}
