"use client";

import { Pencil, RotateCw } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/page";
import { Timeline, type TimelineEntry } from "@/components/ui/timeline";
import { describeReply, ReplyBody } from "./reply";
import type { MessageDetail } from "./types";

/** Failures that are alike fold into one entry once there are more attempts than this. */
const UNFOLDED_ATTEMPTS = 5;

function attemptEntry(attempt: MessageDetail["history"][number], folded: boolean): TimelineEntry {
  const { number, at, status, failure, reply } = attempt;
  return {
    at,
    title: `Attempt ${number} ${failure === null ? "was acknowledged" : "failed"}`,
    tone: failure === null ? "success" : "warning",
    foldKey: folded && failure !== null ? failure : undefined,
    detail: (
      <div className="flex flex-col gap-1">
        <p>{describeReply(attempt)}</p>
        {failure !== null && failure !== `HTTP ${status}.` && <p>{failure}</p>}
        {reply && <ReplyBody text={reply} />}
      </div>
    ),
  };
}

export function MessageTimeline({ message }: { message: MessageDetail }) {
  const { history, replays, createdAt, nextAttemptAt, attempts } = message;
  const [showAll, setShowAll] = useState(false);
  const folded = history.length > UNFOLDED_ATTEMPTS && !showAll;
  const past: TimelineEntry[] = [
    ...replays.map(({ at, by, reason }) => ({ at, title: `Replayed by ${by.name}`, detail: reason, icon: RotateCw })),
    ...history.map((attempt) => attemptEntry(attempt, folded)),
  ].sort((a, b) => Number(a.at) - Number(b.at));
  const next: TimelineEntry[] = nextAttemptAt
    ? [{ at: nextAttemptAt, title: `Attempt ${attempts + 1} is due`, tone: "info", future: true }]
    : [];
  const unfold = (
    <Button size="sm" onClick={() => setShowAll(true)}>
      Show all {history.length}
    </Button>
  );
  return (
    <Section title="Attempts" card actions={folded && unfold}>
      <Timeline entries={[{ at: createdAt, title: "Written", icon: Pencil }, ...past, ...next]} />
    </Section>
  );
}
