import type { Outputs } from "@/components/api/client";
import { StatusBadge } from "@/components/ui/badge";
import { formatDay } from "@/components/ui/format";
import type { Tone } from "@/components/ui/tone";
import type { Mode } from "@/db/columns";

export type Month = Outputs["months"]["get"];

export interface ReportProps {
  month: Month;
  mode: Mode;
}

export const formatMonth = (month: string) => formatDay(`${month}-01`, { month: "long", year: "numeric" });

const TONES: Record<Month["status"], Tone> = { running: "info", open: "warning", closed: "success", locked: "neutral" };

export function MonthBadge({ status }: Pick<Month, "status">) {
  return <StatusBadge status={status} tone={TONES[status]} label={status === "open" ? "To close" : undefined} />;
}
