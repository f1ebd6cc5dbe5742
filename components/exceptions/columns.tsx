"use client";

import type { Outputs } from "@/components/api/client";
import { useSourceName } from "@/components/lookups/source-name";
import { Amount, Amounts } from "@/components/ui/amount";
import { Badge, ModeBadge, StatusBadge } from "@/components/ui/badge";
import { formatCount, humanize } from "@/components/ui/format";
import type { Column } from "@/components/ui/table";
import { Time, useNow } from "@/components/ui/time";

export type Exception = Outputs["exceptions"]["list"]["data"][number];
export type Group = Outputs["exceptionGroups"]["list"]["data"][number];

export function SeverityBadge({ severity }: Pick<Exception, "severity">) {
  return severity === "urgent" ? <StatusBadge status="urgent" /> : <Badge>{humanize(severity)}</Badge>;
}

export function ResolutionBadge({ resolution }: Pick<Exception, "resolution">) {
  if (!resolution) return <StatusBadge status="open" />;
  return (
    <StatusBadge
      status={resolution}
      tone={resolution === "dismissed" ? "neutral" : "success"}
      label={resolution === "healed" ? "Closed itself" : undefined}
    />
  );
}

export function Due({ at }: { at: Date }) {
  const now = useNow();
  if (at.getTime() > now) return <Time value={at} />;
  return (
    <span className="font-medium text-danger">
      <span className="sr-only">Overdue, </span>
      <Time value={at} />
    </span>
  );
}

function Problem({
  title,
  text,
  severity,
  mode,
}: Pick<Exception, "title" | "mode"> & { text: string; severity?: string }) {
  return (
    <span title={text} className="space-x-1.5">
      {severity === "urgent" && <StatusBadge status="urgent" />}
      {mode && <ModeBadge mode={mode} />}
      <span>{title}</span> <span className="font-normal text-muted">{text}</span>
    </span>
  );
}

function Source({ source }: Pick<Group, "source">) {
  const nameOf = useSourceName();
  return source && nameOf(source);
}

const SOURCE: Column<{ source: string | null }> = {
  header: "Source",
  width: 110,
  hideBelow: "lg",
  cell: (row) => <Source {...row} />,
};
const DUE: Column<{ dueAt: Date }> = {
  header: "Due",
  width: 100,
  align: "right",
  hideBelow: "sm",
  cell: (row) => <Due at={row.dueAt} />,
};
const OWNER: Column<Exception> = { header: "Owner", width: 140, hideBelow: "md", cell: (row) => row.owner.name };
const AT_RISK: Column<Exception> = {
  header: "At risk",
  width: 140,
  align: "right",
  hideBelow: "sm",
  cell: (row) => <Amount value={row.amount} currency={row.currency} />,
};

export const GROUP_COLUMNS: Column<Group>[] = [
  { header: "Problem", cell: (row) => <Problem {...row} text={(row.count === 1 && row.first?.cause) || row.fault} /> },
  { header: "Count", width: 72, align: "right", cell: (row) => formatCount(row.count) },
  { header: "At risk", width: 130, align: "right", hideBelow: "sm", cell: (row) => <AtRisk amounts={row.amounts} /> },
  SOURCE,
  { header: "Owner", width: 120, hideBelow: "md", cell: (row) => row.owners.map(({ name }) => name).join(", ") },
  DUE,
];

function AtRisk({ amounts }: Pick<Group, "amounts">) {
  if (amounts.length <= 1) return <Amounts amounts={amounts} />;
  return (
    <span title={amounts.map(({ amount, currency }) => `${amount} ${currency}`).join(", ")}>
      {amounts.length} currencies
    </span>
  );
}

const WORDS_KEPT = 2;

/** Leaves out the long opening that a cause shares with its group, so that a row shows what sets it apart. */
function ownPart(cause: string, fault: string): string {
  const words = cause.split(" ");
  const shared = fault.split(" ");
  const from = words.findIndex((word, index) => word !== shared[index]) - WORDS_KEPT;
  return from > WORDS_KEPT ? `… ${words.slice(from).join(" ")}` : cause;
}

export const memberColumns = (fault: string): Column<Exception>[] => [
  { header: "Cause", cell: (row) => <span title={row.cause}>{ownPart(row.cause, fault)}</span> },
  AT_RISK,
  OWNER,
  { header: "Raised", width: 110, align: "right", hideBelow: "md", cell: (row) => <Time value={row.raisedAt} /> },
  DUE,
];

export const CLOSED_COLUMNS: Column<Exception>[] = [
  { header: "Problem", cell: (row) => <Problem title={row.title} mode={row.mode} text={row.cause} /> },
  { header: "Resolution", width: 130, cell: (row) => <ResolutionBadge resolution={row.resolution} /> },
  {
    header: "Because",
    width: 240,
    hideBelow: "lg",
    cell: (row) => <span title={row.closedBecause ?? undefined}>{row.closedBecause}</span>,
  },
  OWNER,
  { header: "Closed", width: 110, align: "right", hideBelow: "sm", cell: (row) => <Time value={row.closedAt} /> },
];
