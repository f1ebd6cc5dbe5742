"use client";

import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, TONE_ICON } from "./badge";
import { formatDuration } from "./format";
import { Time, type Instant } from "./time";
import { TONE_FILL, TONE_TEXT, type Tone } from "./tone";

export interface TimelineEntry {
  at: Instant;
  title: ReactNode;
  detail?: ReactNode;
  tone?: Tone;
  icon?: LucideIcon;
  /** A step that is still to come, such as the next retry. */
  future?: boolean;
  /** Neighbours with the same key fold into the latest of them, with a count. */
  foldKey?: string;
}

function fold(entries: readonly TimelineEntry[]) {
  const folded: (TimelineEntry & { count: number })[] = [];
  for (const entry of entries) {
    const repeated = entry.foldKey !== undefined && folded.at(-1)?.foldKey === entry.foldKey;
    const earlier = repeated ? folded.pop() : undefined;
    folded.push({ ...entry, count: (earlier?.count ?? 0) + 1 });
  }
  return folded;
}

/** Takes its entries oldest first, and shows the time that passed between them. */
export function Timeline({ entries, label = "Timeline" }: { entries: readonly TimelineEntry[]; label?: string }) {
  return (
    <ol aria-label={label}>
      {fold(entries).map(({ tone = "neutral", ...entry }, index, all) => {
        const Icon = entry.icon ?? TONE_ICON[tone];
        const previous = all[index - 1];
        const gap = previous && new Date(entry.at).getTime() - new Date(previous.at).getTime();
        return (
          <li key={index} className="group relative flex gap-3 pb-4 last:pb-0">
            <span className="absolute top-6 bottom-0 left-3 w-px bg-line group-last:hidden" />
            <span
              className={clsx(
                "flex size-6 shrink-0 items-center justify-center rounded-full",
                TONE_TEXT[tone],
                entry.future ? "border border-dashed border-current" : TONE_FILL[tone],
              )}
            >
              <Icon className="size-3.5" />
            </span>
            <div className="min-w-0 flex-1 pt-0.5">
              <div className="flex flex-wrap items-baseline justify-between gap-x-4">
                <div className="min-w-0 font-medium wrap-anywhere">
                  {entry.title} {entry.count > 1 && <Badge>{entry.count} times</Badge>}
                </div>
                <div className="text-xs text-muted tabular-nums">
                  {gap !== undefined && gap > 0 && `+${formatDuration(gap)} · `}
                  <Time value={entry.at} format="exact" />
                </div>
              </div>
              {entry.detail && <div className="mt-0.5 text-muted wrap-anywhere">{entry.detail}</div>}
            </div>
          </li>
        );
      })}
    </ol>
  );
}
