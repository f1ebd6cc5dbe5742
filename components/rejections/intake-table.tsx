"use client";

import { useMe } from "@/components/api/me";
import { SourceLink } from "@/components/lookups/source-name";
import { formatCount, formatDuration } from "@/components/ui/format";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { hasBanner, type Health } from "./health";
import { ReadmitDialog } from "./intake-banners";

const figure = (text: string, worrying: boolean) => (
  <span className={worrying ? "font-medium text-warning" : undefined}>{text}</span>
);

const COLUMNS: Column<Health>[] = [
  {
    header: "Source",
    cell: ({ source }) => <SourceLink slug={source} />,
  },
  { header: "Last verified", align: "right", hideBelow: "md", cell: (row) => <Time value={row.lastVerifiedAt} /> },
  {
    header: "Rejected, 24 h",
    align: "right",
    cell: (row) => figure(formatCount(row.rejections.lastDay), row.rejecting),
  },
  {
    header: "Kept",
    align: "right",
    hideBelow: "md",
    cell: ({ rejections: { kept, cap, droppedLastDay } }) =>
      `${formatCount(kept)} of ${formatCount(cap)}${droppedLastDay > 0 ? `; ${formatCount(droppedLastDay)} dropped` : ""}`,
  },
  {
    header: "Sent again, 1 h",
    align: "right",
    hideBelow: "sm",
    cell: (row) => figure(formatCount(row.repeated), row.repeating),
  },
  {
    header: "Usual delay, 1 h",
    align: "right",
    hideBelow: "sm",
    cell: ({ delay, late }) => figure(delay ? formatDuration(delay.medianMs) : "—", late),
  },
];

const READMIT: Column<Health> = {
  header: "",
  align: "right",
  cell: (row) => row.rejections.kept > 0 && !hasBanner(row) && <ReadmitDialog source={row.source} small />,
};

export function IntakeTable({ healths }: { healths: Health[] }) {
  const columns = useMe().can("triage") ? [...COLUMNS, READMIT] : COLUMNS;
  return <Table label="Intake by source" rows={healths} columns={columns} />;
}
