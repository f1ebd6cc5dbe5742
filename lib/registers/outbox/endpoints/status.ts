import type { Endpoint } from "@/db/schema/outbox";
import { FAILURES_OF_AN_OUTAGE, isProbed } from "../sending/pace";

export const ENDPOINT_STATUSES = ["paused", "down", "failing", "undelivered", "retrying", "healthy"] as const;

/** Lists, Home and the metrics all judge an endpoint by this, so that their counts agree. */
export function statusOf(
  endpoint: Pick<Endpoint, "paused" | "failures">,
  { retrying, undelivered }: Record<"retrying" | "undelivered", number>,
): (typeof ENDPOINT_STATUSES)[number] {
  if (endpoint.paused) return "paused";
  if (isProbed(endpoint)) return "down";
  if (endpoint.failures >= FAILURES_OF_AN_OUTAGE) return "failing";
  if (undelivered > 0) return "undelivered";
  return retrying > 0 ? "retrying" : "healthy";
}
