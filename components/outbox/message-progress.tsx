"use client";

import { StatusBadge, statusTone } from "@/components/ui/badge";
import { plural } from "@/components/ui/format";
import { useTimeFormat } from "@/components/ui/time";
import { MAX_ATTEMPTS } from "@/lib/registers/outbox/schedule";
import type { Message } from "./types";

const HELD = {
  endpoint_paused: "Waiting: the endpoint is paused",
  outbox_paused: "Waiting: the outbox is paused",
  endpoint_down: "Waiting its turn: the endpoint is down",
  endpoint_removed: "Never sent again: the endpoint was removed",
};

const hasFailedReplay = ({ state, lastFailure }: Message) => state === "delivered" && lastFailure !== null;

export const messageTone = (message: Message) => (hasFailedReplay(message) ? "warning" : statusTone(message.state));

export function MessageBadge({ message }: { message: Message }) {
  const label = hasFailedReplay(message) ? "Replay failed" : undefined;
  return <StatusBadge status={message.state} tone={messageTone(message)} label={label} />;
}

/** Where a message stands, in one line. */
export function MessageProgress({ message }: { message: Message }) {
  const formatTime = useTimeFormat();
  const { state, attempts, behind, heldBy, nextAttemptAt, givesUpAt } = message;
  if (hasFailedReplay(message)) return "Delivered earlier. The last replay failed, and is not tried again";
  if (state === "delivered")
    return attempts === 1 ? "Acknowledged at once" : `Acknowledged, ${plural(attempts, "attempt")}`;
  if (behind) return `Waiting behind ${behind.type}`;
  if (heldBy && (heldBy !== "endpoint_down" || attempts === 0)) return HELD[heldBy];
  if (!nextAttemptAt || !givesUpAt) return `Gave up after ${plural(attempts, "attempt")}`;
  if (attempts === 0) return "About to be sent";
  if (attempts >= MAX_ATTEMPTS) return "Being replayed";
  // The whole schedule is shorter than a day, so a time needs no date.
  const at = (time: Date) => formatTime(time, "minute").slice(-"00:00".length);
  return `Attempt ${attempts} of ${MAX_ATTEMPTS}, next at ${at(nextAttemptAt)}, gives up at ${at(givesUpAt)}`;
}
