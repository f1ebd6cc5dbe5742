import type { Outputs } from "@/components/api/client";
import { StatusBadge } from "@/components/ui/badge";
import { formatDay } from "@/components/ui/format";

export type Statement = Outputs["bankStatements"]["retry"];

export function spellDays({ firstDay, lastDay }: { firstDay: string; lastDay: string }): string {
  const [first, last] = [firstDay, lastDay].map((day) => formatDay(day, { dateStyle: "medium" }));
  return first === last ? `${first}` : `${first} – ${last}`;
}

export function StatementBadge({ status, approval, question }: Statement) {
  if (status === "failed")
    return question ? (
      <StatusBadge status="paused" label="Needs answers" />
    ) : (
      <StatusBadge status="failed" label="Refused" />
    );
  if (status === "done" && approval === "pending") return <StatusBadge status="pending" label="To approve" />;
  if (status === "done" && approval === "declined") return <StatusBadge status="declined" label="Not approved" />;
  return <StatusBadge status={status} label={status === "running" ? "Reading" : undefined} />;
}
