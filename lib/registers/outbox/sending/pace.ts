// How hard an endpoint is pressed. These rules only ever delay an attempt; the schedule says when one is due.
import type { Endpoint } from "@/db/schema/outbox";
import { later, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import type { Reply } from "../transports/transport";

const MAX_IN_FLIGHT_TO_CHANNEL = 2;
/** What Slack allows an incoming webhook. */
const SLACK_RATE_LIMIT = 1;

/** After this many failures in a row, an acknowledgement means that an outage has ended. */
export const FAILURES_OF_AN_OUTAGE = 3;
/** After this many failures in a row, the endpoint gets one request at a time, with a rest between. */
export const FAILURES_BEFORE_PROBING = 40;
const MAX_REST_MS = 10 * SECOND_MS;
/** No longer than the schedule's shortest wait, so that a receiver cannot put its own retries off. */
const MAX_RETRY_AFTER_MS = MINUTE_MS;

export type Standing = Pick<Endpoint, "failures" | "failingSince" | "lastFailure" | "restUntil">;

export const IN_GOOD_STANDING = { failures: 0, failingSince: null, lastFailure: null, restUntil: null };

export const isProbed = ({ failures }: Pick<Standing, "failures">): boolean => failures >= FAILURES_BEFORE_PROBING;

export const isResting = ({ restUntil }: Standing, now: Date): boolean => restUntil !== null && restUntil > now;

export function slotsOf({ kind, strictOrder, maxInFlight }: Endpoint): number {
  if (strictOrder) return 1;
  return kind === "webhook" ? maxInFlight : MAX_IN_FLIGHT_TO_CHANNEL;
}

/** Requests a second, or null for no limit. */
export const rateLimitOf = ({ kind, rateLimit }: Endpoint): number | null =>
  kind === "slack" ? SLACK_RATE_LIMIT : rateLimit;

export function afterReply(before: Standing, { failure, retryAfterMs = 0 }: Reply, now: Date): Standing {
  if (failure === null) return { ...IN_GOOD_STANDING, restUntil: isProbed(before) ? null : before.restUntil };
  const failures = before.failures + 1;
  const probeRestMs = isProbed({ failures }) ? SECOND_MS * 2 ** Math.floor(failures / FAILURES_BEFORE_PROBING - 1) : 0;
  const restMs = Math.max(Math.min(probeRestMs, MAX_REST_MS), Math.min(retryAfterMs, MAX_RETRY_AFTER_MS));
  return {
    failures,
    failingSince: before.failingSince ?? now,
    lastFailure: failure,
    restUntil: restMs > 0 ? later(now, restMs) : before.restUntil,
  };
}
