"use client";

import clsx from "clsx";
import { useState, type PointerEvent, type ReactNode } from "react";
import { formatCount, formatDay } from "../format";
import { useTimeFormat } from "../time";
import { TONE_TEXT, type Tone } from "../tone";

interface HistogramProps {
  label: string;
  /** In the order in which they are stacked, from the bottom. */
  series: readonly { key: string; label: string; tone: Tone }[];
  /** Oldest first, with empty ones included. One that is a whole `day` is named by it. */
  buckets: readonly { from: Date; to: Date; day?: string; counts: Partial<Record<string, number>> }[];
  /** Lets a drag or a click choose a range. */
  onRange?: (range: { from: Date; to: Date }) => void;
  /** Stands above the legend. */
  children?: ReactNode;
}

/** More bars than this leave no room for gaps between them. */
const MOST_SPACED = 100;

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

/** Stacked counts over time. The legend is its text equivalent: totals, or the counts under the pointer. */
export function Histogram({ label, series, buckets, onRange, children }: HistogramProps) {
  const formatTime = useTimeFormat();
  const [pointer, setPointer] = useState<number>();
  const [dragStart, setDragStart] = useState<number>();
  const tallest = Math.max(1, ...buckets.map(({ counts }) => sum(series.map(({ key }) => counts[key] ?? 0))));
  const ends = pointer === undefined ? [0, buckets.length - 1] : [dragStart ?? pointer, pointer];
  const [first, last] = [Math.min(...ends), Math.max(...ends)];
  const focused = buckets.slice(first, last + 1);
  const [from, to] = [focused[0]?.from, focused.at(-1)?.to];
  const days = [...new Set([focused[0]?.day, focused.at(-1)?.day])].flatMap((day) => day ?? []);
  const ofDays = days.map((day) => formatDay(day, { day: "numeric", month: "short" })).join(" – ");

  function bucketAt(event: PointerEvent<HTMLElement>) {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    return Math.max(0, Math.min(buckets.length - 1, Math.floor(((event.clientX - left) / width) * buckets.length)));
  }
  function release() {
    setPointer(undefined);
    setDragStart(undefined);
  }

  return (
    <figure aria-label={label} className="card flex flex-col gap-2 px-3 py-2.5">
      {children}
      <div className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted tabular-nums">
        {series.map(({ key, label, tone }) => (
          <span key={key} className="flex items-center gap-1.5">
            <span className={clsx("size-2 rounded-xs bg-current opacity-75", TONE_TEXT[tone])} />
            {label}
            <span className="font-medium text-ink">
              {formatCount(sum(focused.map(({ counts }) => counts[key] ?? 0)))}
            </span>
          </span>
        ))}
        <span className="ml-auto">
          {ofDays || (from && to && `${formatTime(from, "minute")} – ${formatTime(to, "minute")}`)}
        </span>
      </div>
      <div
        aria-hidden
        className={clsx("flex h-16 touch-pan-y border-b select-none", onRange && "cursor-crosshair")}
        onPointerMove={(event) => setPointer(bucketAt(event))}
        onPointerLeave={release}
        onPointerCancel={release}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setPointer(bucketAt(event));
          setDragStart(bucketAt(event));
        }}
        onPointerUp={() => {
          if (dragStart !== undefined && from && to) onRange?.({ from, to });
          release();
        }}
      >
        {buckets.map((bucket, index) => (
          <div
            key={bucket.from.getTime()}
            className={clsx(
              "flex min-w-0 flex-1 flex-col-reverse",
              buckets.length <= MOST_SPACED && "px-px",
              pointer !== undefined && index >= first && index <= last && "bg-accent-soft",
            )}
          >
            {series.map(({ key, tone }) => {
              const count = bucket.counts[key] ?? 0;
              if (count === 0) return null;
              return (
                <div
                  key={key}
                  className={clsx("min-h-0.5 bg-current opacity-75 last:rounded-t-xs", TONE_TEXT[tone])}
                  style={{ height: `${(100 * count) / tallest}%` }}
                />
              );
            })}
          </div>
        ))}
      </div>
    </figure>
  );
}
