import type { OpenView } from "@/lib/registers/exceptions/filter";
import type { ExceptionKind } from "@/lib/registers/exceptions/kinds";

export const OPEN_VIEWS = ["mine", "urgent", "overdue", "open", "snoozed"] as const satisfies OpenView[];

export const VIEW_LABELS = { mine: "Mine", urgent: "Urgent", overdue: "Overdue", open: "All open", snoozed: "Snoozed" };

/** The kinds of exception that processing the notification again can end. */
export const isReplayable = (kind: ExceptionKind) =>
  ["invalid_data", "processing_failed", "payment_missing"].includes(kind);

/** The kinds of exception whose fault is in the notification's body. */
export const isCorrectable = (kind: ExceptionKind) => kind === "invalid_data" || kind === "conflicting_repeat";

/** The page that mends many exceptions of this kind at once, for the kinds that have one. */
export function bulkPageOf({ kind, source }: { kind: ExceptionKind; source: string | null }) {
  if (kind === "message_undelivered") return { label: "Replay the messages", href: "/messages" };
  if (kind !== "gap" && kind !== "missed_notification") return undefined;
  return { label: "Open the gaps", href: `/gaps?source=${source}` };
}
