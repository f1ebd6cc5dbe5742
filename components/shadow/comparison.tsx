"use client";

import type { Outputs } from "@/components/api/client";
import { useSourceName } from "@/components/lookups/source-name";
import { StatusBadge } from "@/components/ui/badge";
import { plural } from "@/components/ui/format";

export type Comparison = Outputs["shadowComparisons"]["get"];

export const SHADOW_PATH = "/reconciliations/shadow";

export function ComparisonBadge({ comparison: { status, openGaps } }: { comparison: Comparison }) {
  if (status !== "standing") return <StatusBadge status={status} tone="neutral" />;
  const open = openGaps.paidNotFulfilled + openGaps.fulfilledNotPaid + openGaps.amountDiffers;
  return open > 0 ? (
    <StatusBadge status="open" tone="danger" label={plural(open, "open gap")} />
  ) : (
    <StatusBadge status="done" tone="success" label="No open gaps" />
  );
}

export function ScopeName({ comparison: { source, mode } }: { comparison: Comparison }) {
  const nameOf = useSourceName();
  return source ? nameOf(source) : `Every ${mode} source`;
}
