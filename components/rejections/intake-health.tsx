"use client";

import { useQuery } from "@tanstack/react-query";
import { formatCount, formatDuration } from "@/components/ui/format";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Stat, Stats } from "@/components/ui/stat";
import { Time } from "@/components/ui/time";
import { healthQuery, type Health } from "./health";
import { IntakeBanners } from "./intake-banners";

/** A source's rejections, repeats and delay, with what to do about them. */
export function IntakeHealth({ source }: { source: string }) {
  const query = useQuery(healthQuery(source));
  return (
    <QueryBoundary query={query}>
      {(health) => (
        <div className="flex flex-col gap-3">
          <IntakeBanners health={health} />
          <Figures {...health} />
        </div>
      )}
    </QueryBoundary>
  );
}

function Figures({ source, lastVerifiedAt, rejections, repeated, repeating, delay, late }: Health) {
  return (
    <Stats>
      <Stat label="Last verified request" value={lastVerifiedAt ? <Time value={lastVerifiedAt} /> : "None yet"} />
      <Stat
        label="Rejected in the last day"
        value={formatCount(rejections.lastDay)}
        hint={`${formatCount(rejections.kept)} kept, of at most ${formatCount(rejections.cap)}${rejections.droppedLastDay > 0 ? `; ${formatCount(rejections.droppedLastDay)} dropped` : ""}`}
        href={`/rejections?source=${source}`}
      />
      <Stat
        label="Sent again in the last hour"
        value={formatCount(repeated)}
        hint="Though acknowledged"
        tone={repeating ? "warning" : undefined}
      />
      <Stat
        label="Usual delay in the last hour"
        value={delay ? formatDuration(delay.medianMs) : "—"}
        hint={delay && `At most ${formatDuration(delay.longestMs)}`}
        tone={late ? "warning" : undefined}
      />
    </Stats>
  );
}
