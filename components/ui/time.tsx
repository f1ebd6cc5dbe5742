"use client";

import { useSyncExternalStore } from "react";
import { served } from "@/components/serving/served";
import { formatDuration } from "./format";
import { spellDate } from "./locale";
import { usePreferences } from "./preferences";

const TICK_MS = 5000;

const STYLES = {
  exact: { year: "numeric", month: "short", day: "numeric", timeZoneName: "short", ...clock("2-digit") },
  minute: { month: "short", day: "numeric", ...clock() },
  day: { year: "numeric", month: "short", day: "numeric" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

function clock(second?: "2-digit") {
  return { hour: "2-digit", minute: "2-digit", second, hourCycle: "h23" } as const;
}

export type Instant = string | number | Date;

/** Formats instants in the zone that the person chose. */
export function useTimeFormat() {
  const { zone, localZone } = usePreferences();
  const timeZone = zone === "utc" ? "UTC" : localZone;
  return (instant: Instant, style: keyof typeof STYLES = "exact") =>
    spellDate(new Date(instant), { ...STYLES[style], timeZone });
}

/** An instant as a `datetime-local` field holds it: "2027-01-03T15:04". */
export const localClock = (date: Date) =>
  new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

// One timer serves every time on the page.
const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;

function subscribe(listener: () => void) {
  listeners.add(listener);
  timer ??= setInterval(() => listeners.forEach((notify) => notify()), TICK_MS);
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    clearInterval(timer);
    timer = undefined;
  };
}

const tickOf = (time: number) => Math.floor(time / TICK_MS) * TICK_MS;

/** The time in milliseconds, renewed every few seconds. */
export function useNow() {
  const { servedAt } = served();
  return useSyncExternalStore(
    subscribe,
    () => tickOf(Date.now()),
    () => tickOf(servedAt),
  );
}

function relative(ageMilliseconds: number) {
  if (Math.abs(ageMilliseconds) < 2 * TICK_MS) return "just now";
  const span = formatDuration(Math.abs(ageMilliseconds), 1);
  return ageMilliseconds > 0 ? `${span} ago` : `in ${span}`;
}

const RELATIVE_UP_TO_MS = 86_400_000;

/** A date, or within a day the time from now, with the exact time on hover. `format` always shows a calendar time. */
export function Time({ value, format }: { value: Instant | null | undefined; format?: keyof typeof STYLES }) {
  const now = useNow();
  const formatTime = useTimeFormat();
  if (value == null) return <span className="text-muted">—</span>;
  const date = new Date(value);
  const age = now - date.getTime();
  const style = format ?? (Math.abs(age) > RELATIVE_UP_TO_MS ? "day" : undefined);
  return (
    <time dateTime={date.toISOString()} title={formatTime(date)} className="whitespace-nowrap tabular-nums">
      {style ? formatTime(date, style) : relative(age)}
    </time>
  );
}
