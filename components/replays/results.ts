import type { Tone } from "@/components/ui/tone";
import type { ReplayResult } from "@/db/schema/replays";

export const RESULTS: Record<ReplayResult, { label: string; tone: Tone }> = {
  applied: { label: "Applied", tone: "success" },
  unchanged: { label: "Unchanged", tone: "neutral" },
  ignored: { label: "Ignored", tone: "neutral" },
  waiting: { label: "Waits for its payment", tone: "warning" },
  invalid: { label: "Invalid", tone: "danger" },
  failed: { label: "Failed", tone: "danger" },
  crashed: { label: "Crashed the worker", tone: "danger" },
  queued: { label: "In the inbox", tone: "info" },
  pending: { label: "Not replayed", tone: "neutral" },
};

export const RESULT_NAMES = Object.keys(RESULTS) as ReplayResult[];

export type ResultCounts = Partial<Record<ReplayResult, number>>;

export const countFinished = ({ total, counts }: { total: number; counts: ResultCounts }) =>
  total - (counts.pending ?? 0) - (counts.queued ?? 0);
