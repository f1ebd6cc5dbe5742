"use client";

import { ArrowDownToLine, Copy, Pencil, PhoneOutgoing, RotateCcw } from "lucide-react";
import Link from "next/link";
import { formatDuration } from "@/components/ui/format";
import { Timeline, type TimelineEntry } from "@/components/ui/timeline";
import { Time } from "@/components/ui/time";
import type { Tone } from "@/components/ui/tone";
import type { AttemptOutcome } from "@/db/schema/inbox";
import type { Notification } from "./use-notification";

type Step = Notification["timeline"][number];

export const ORIGIN_LABELS: Record<Notification["origin"], string> = {
  webhook: "Received and verified",
  listed: "Never came, and was fetched from the provider's list of events",
  pull: "Pulled from the provider's API",
  file: "Read from an uploaded file",
  lookup: "Looked up at the provider",
};

const ATTEMPTS: Record<AttemptOutcome, { title: string; tone: Tone }> = {
  applied: { title: "Applied", tone: "success" },
  unchanged: { title: "Processed; nothing changed", tone: "neutral" },
  ignored: { title: "Ignored", tone: "neutral" },
  waiting: { title: "Waiting for its payment", tone: "info" },
  invalid: { title: "Invalid data", tone: "danger" },
  failed: { title: "Failed", tone: "warning" },
  crashed: { title: "The worker stopped while processing it", tone: "warning" },
};

const CALLS: Record<Extract<Step, { step: "call" }>["outcome"], { title: string; tone: Tone }> = {
  answered: { title: "Called the provider", tone: "info" },
  unknown: { title: "Called the provider, which could not confirm it yet", tone: "warning" },
  failed: { title: "A call to the provider failed", tone: "warning" },
  crashed: { title: "The worker stopped while it called the provider", tone: "warning" },
};

function receiptEntry(
  { at, kind, sentAt }: Extract<Step, { step: "receipt" }>,
  origin: Notification["origin"],
): TimelineEntry {
  const detail = sentAt && (
    <>
      Sent <Time value={sentAt} format="exact" />, a delay of {formatDuration(at.getTime() - sentAt.getTime())}.
    </>
  );
  if (kind === "first") return { at, detail, title: ORIGIN_LABELS[origin], icon: ArrowDownToLine, tone: "info" };
  if (kind === "repeat")
    return { at, detail, title: "Received again, with no further effect", icon: Copy, foldKey: "repeat" };
  return { at, detail, title: "Received again with other content, which was kept and not booked", tone: "danger" };
}

function entryOf(step: Step, origin: Notification["origin"]): TimelineEntry {
  const { at } = step;
  switch (step.step) {
    case "receipt":
      return receiptEntry(step, origin);
    case "attempt": {
      const mapping = step.mappingVersion === null ? "" : `, mapping version ${step.mappingVersion}`;
      const detail = `Attempt ${step.number}${mapping}${step.note ? `: ${step.note}` : ""}`;
      const title = step.outcome === "waiting" && step.note ? "Waiting for the provider" : ATTEMPTS[step.outcome].title;
      return { at, detail, ...ATTEMPTS[step.outcome], title, foldKey: `${step.outcome} ${step.note ?? ""}` };
    }
    case "call":
      return { at, detail: step.note, icon: PhoneOutgoing, ...CALLS[step.outcome], foldKey: `call ${step.note}` };
    case "correction":
      return { at, title: `Corrected by ${step.by.name}`, detail: step.reason, icon: Pencil, tone: "info" };
    case "replay": {
      const detail = (
        <>
          “{step.reason}” Owner: {step.owner.name}.{" "}
          {step.bulkReplayId && (
            <Link className="link" href={`/replays/${step.bulkReplayId}`}>
              Part of a bulk replay
            </Link>
          )}
        </>
      );
      return { at, detail, title: `Replayed by ${step.by.name}`, icon: RotateCcw, tone: "info" };
    }
  }
}

export function NotificationTimeline({
  notification: { timeline, origin, nextAttemptAt },
}: {
  notification: Notification;
}) {
  const entries = timeline.map((step) => entryOf(step, origin));
  if (nextAttemptAt) entries.push({ at: nextAttemptAt, title: "Next attempt", tone: "info", future: true });
  return <Timeline entries={entries} />;
}
