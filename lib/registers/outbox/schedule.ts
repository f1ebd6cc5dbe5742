import { HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";

export const MAX_ATTEMPTS = 30;

export function waitBeforeMs(attempt: number): number {
  if (attempt <= 10) return MINUTE_MS;
  return attempt <= 15 ? 15 * MINUTE_MS : HOUR_MS;
}

/** When the last attempt is due, if the one after `attemptsMade` happens at `nextAt` and all fail. */
export function lastAttemptAt(attemptsMade: number, nextAt: Date): Date {
  let waitMs = 0;
  for (let attempt = attemptsMade + 2; attempt <= MAX_ATTEMPTS; attempt++) waitMs += waitBeforeMs(attempt);
  return later(nextAt, waitMs);
}
