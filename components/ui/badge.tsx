import clsx from "clsx";
import { CircleAlert, CircleCheck, CircleMinus, Clock, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { humanize } from "./format";
import { TONE_FILL, TONE_TEXT, type Tone } from "./tone";

export const TONE_ICON: Record<Tone, LucideIcon> = {
  neutral: CircleMinus,
  info: Clock,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span
      className={clsx(
        "inline-flex h-5 shrink-0 items-center gap-1 rounded px-1.5 align-middle text-xs font-medium whitespace-nowrap",
        TONE_FILL[tone],
        TONE_TEXT[tone],
      )}
    >
      {children}
    </span>
  );
}

const STATUSES_BY_TONE: Record<Tone, string[]> = {
  success: ["applied", "paid", "delivered", "settled", "done", "active", "approved", "clean", "healthy", "signed"],
  info: ["queued", "pending", "waiting", "authorized", "running", "verified", "open", "partly_paid"],
  warning: ["retrying", "paused", "overpaid", "grace", "declined", "silent", "rejected"],
  danger: ["exception", "undelivered", "failed", "suspended", "overdue", "urgent"],
  neutral: [],
};
const STATUS_TONES = new Map(
  Object.entries(STATUSES_BY_TONE).flatMap(([tone, statuses]) => statuses.map((status) => [status, tone as Tone])),
);

export function statusTone(status: string) {
  return STATUS_TONES.get(status) ?? "neutral";
}

/** A status as an icon and a word, so that nobody has to tell it by colour alone. */
export function StatusBadge({ status, tone, label }: { status: string; tone?: Tone; label?: string }) {
  const shownTone = tone ?? statusTone(status);
  const Icon = TONE_ICON[shownTone];
  return (
    <Badge tone={shownTone}>
      <Icon className="size-3" />
      {label ?? humanize(status)}
    </Badge>
  );
}

/** Marks test money. Live is the norm and goes unmarked unless `always`. */
export function ModeBadge({ mode, always }: { mode: string; always?: boolean }) {
  if (mode === "live") return always ? <Badge tone="info">Live</Badge> : null;
  return <Badge tone="warning">Test</Badge>;
}
