"use client";

import { api } from "@/components/api/client";
import { useList } from "@/components/api/use-list";
import { ModeBadge } from "@/components/ui/badge";
import { NothingYet } from "@/components/ui/empty";
import { formatCount } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { RunBadge } from "./run-badge";
import type { Run } from "./types";

const PULLS = { requested: "Pull", scheduled: "Daily pull", outage: "Pull after an outage" };

export const againstText = (run: Run) => run.file?.name ?? PULLS[run.occasion];

const COLUMNS: Column<Run>[] = [
  {
    header: "Range",
    cell: (run) => (
      <>
        <span className="@lg:hidden">{run.sourceName}, </span>
        {run.range}
      </>
    ),
  },
  {
    header: "Source",
    hideBelow: "sm",
    cell: (run) => (
      <>
        {run.sourceName} <ModeBadge mode={run.mode} />
      </>
    ),
  },
  { header: "Against", hideBelow: "md", cell: againstText },
  {
    header: "Records",
    width: 100,
    align: "right",
    hideBelow: "md",
    cell: (run) => run.summary && formatCount(run.summary.records),
  },
  { header: "Result", width: 160, cell: (run) => <RunBadge run={run} /> },
  { header: "Started", width: 130, align: "right", hideBelow: "md", cell: (run) => <Time value={run.createdAt} /> },
];

export function RunList({ source }: { source?: string }) {
  const list = useList(api.reconciliations.list, { source });
  return (
    <DataList
      label="Reconciliations"
      list={list}
      columns={COLUMNS}
      href={(run) => `/reconciliations/${run.id}`}
      empty={
        <NothingYet title="No reconciliations yet">
          A source with an API key is pulled every day. For any other, upload the provider&apos;s statement.
        </NothingYet>
      }
    />
  );
}
