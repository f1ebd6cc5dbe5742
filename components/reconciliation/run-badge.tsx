import { StatusBadge } from "@/components/ui/badge";
import { formatCount, plural } from "@/components/ui/format";
import { MAX_GAPS_COUNTED } from "@/lib/finance/reconciliation/titles";
import type { Run } from "./types";

export const openGapsText = (count: number) =>
  count < MAX_GAPS_COUNTED ? plural(count, "open gap") : `${formatCount(count)}+ open gaps`;

export function RunBadge({ run }: { run: Run }) {
  if (run.signedAt) return <StatusBadge status="signed" label="Signed off" />;
  if (run.question) return <StatusBadge status="failed" tone="warning" label="Needs a mapping" />;
  if (run.status === "waiting") return <StatusBadge status="waiting" tone="warning" label="Needs an answer" />;
  if (run.status !== "done") return <StatusBadge status={run.status} />;
  if (run.openGaps > 0) return <StatusBadge status="gaps" tone="danger" label={openGapsText(run.openGaps)} />;
  return <StatusBadge status="clean" label={run.summary?.gaps ? "Gaps closed" : "Clean"} />;
}
