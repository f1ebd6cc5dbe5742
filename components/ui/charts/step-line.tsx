"use client";

import { useState } from "react";
import { formatAmount } from "../format";
import { useNow, useTimeFormat } from "../time";

interface StepLineProps {
  label: string;
  currency: string;
  /** Oldest first. Each value holds until the next, and the last until now. */
  points: readonly { at: Date; value: string }[];
  threshold?: { label: string; value: string };
}

/** An amount over time. Amounts become floats only to be placed; what is written comes from the exact text. */
export function StepLine({ label, currency, points, threshold }: StepLineProps) {
  const formatTime = useTimeFormat();
  const now = useNow();
  const [pointerPercent, setPointerPercent] = useState<number>();
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return <p className="card px-4 py-3 text-muted">Nothing to draw yet.</p>;

  const start = first.at.getTime();
  const span = Math.max(1, Math.max(now, last.at.getTime()) - start) * 1.02;
  const levels = [0, Number(threshold?.value ?? 0), ...points.map((point) => Number(point.value))];
  const [low, high] = [Math.min(...levels), Math.max(...levels)];
  const x = (at: Date) => (100 * (at.getTime() - start)) / span;
  const y = (value: string) => 98 - (90 * (Number(value) - low)) / (high - low || 1);
  const line = `M0 ${y(first.value)}${points.map((point) => `H${x(point.at)}V${y(point.value)}`).join("")}H100`;
  const shown = points.findLast((point) => x(point.at) <= (pointerPercent ?? 100)) ?? first;

  return (
    <figure aria-label={label} className="card flex flex-col gap-2 px-3 py-2.5 text-xs text-muted tabular-nums">
      <figcaption className="flex flex-wrap justify-between gap-x-4">
        <span>
          <span className="font-medium text-ink">{formatAmount(shown.value, currency)}</span> from{" "}
          {formatTime(shown.at, "minute")}
        </span>
        {threshold && (
          <span className="flex items-center gap-1.5">
            <span className="w-4 border-t border-dashed border-warning" />
            {threshold.label} {formatAmount(threshold.value, currency)}
          </span>
        )}
      </figcaption>
      <svg
        aria-hidden
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        className="h-40 w-full fill-none *:[vector-effect:non-scaling-stroke]"
        onPointerLeave={() => setPointerPercent(undefined)}
        onPointerMove={(event) => {
          const { left, width } = event.currentTarget.getBoundingClientRect();
          setPointerPercent((100 * (event.clientX - left)) / width);
        }}
      >
        <path d={`${line}V${y("0")}H0Z`} className="fill-accent/10" />
        <path d={`M0 ${y("0")}H100`} className="stroke-line-strong" />
        {threshold && <path d={`M0 ${y(threshold.value)}H100`} strokeDasharray="4 4" className="stroke-warning" />}
        <path d={line} strokeWidth={1.5} className="stroke-accent" />
        {pointerPercent !== undefined && <path d={`M${pointerPercent} 0V100`} className="stroke-muted" />}
      </svg>
      <div className="flex justify-between">
        <span>{formatTime(first.at, "minute")}</span>
        <span>Now</span>
      </div>
    </figure>
  );
}
