import { Temporal } from "temporal-polyfill";
import { MINUTE_MS } from "@/lib/kernel/durations";

const QUARTER_HOUR_MS = 15 * MINUTE_MS;
const MAX_CACHED_OFFSETS = 100_000;

/** Turns a clock's reading, given as if it were UTC, into the instant that it means in one time zone. */
export type WallClock = (readingMs: number) => number;

export function wallClockOf(timeZone: string): WallClock {
  // Clocks change only on a quarter of an hour, and asking Temporal for each of a million rows takes a minute.
  const offsets = new Map<number, number>();
  return (readingMs) => {
    const quarter = Math.floor(readingMs / QUARTER_HOUR_MS);
    let offset = offsets.get(quarter);
    if (offset === undefined) {
      const start = quarter * QUARTER_HOUR_MS;
      const reading = Temporal.PlainDateTime.from(new Date(start).toISOString().slice(0, -1));
      offset = start - reading.toZonedDateTime(timeZone).epochMilliseconds;
      if (offsets.size === MAX_CACHED_OFFSETS) offsets.clear();
      offsets.set(quarter, offset);
    }
    return readingMs - offset;
  };
}
