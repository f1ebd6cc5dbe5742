"use client";

import { RotateCcw } from "lucide-react";
import { api, type Outputs } from "@/components/api/client";
import { useList } from "@/components/api/use-list";
import { StatusBadge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { DataList } from "@/components/ui/list/data-list";
import { PageHeader } from "@/components/ui/page";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { ResultBadges } from "./result-badges";

const COLUMNS: Column<Outputs["replays"]["get"]>[] = [
  { header: "Reason", cell: (row) => row.reason },
  { header: "Status", width: 110, cell: (row) => <StatusBadge status={row.status} /> },
  { header: "Results", hideBelow: "md", cell: (row) => <ResultBadges counts={row.counts} /> },
  { header: "Started by", width: 160, hideBelow: "lg", cell: (row) => row.startedBy.name },
  { header: "Started", width: 110, align: "right", hideBelow: "sm", cell: (row) => <Time value={row.startedAt} /> },
];

export function ReplaysPage() {
  const list = useList(api.replays.list, {});
  return (
    <>
      <PageHeader
        title="Replays"
        description="Bulk replays run in the background, behind live traffic, and survive a restart."
      />
      <DataList
        label="Bulk replays"
        list={list}
        columns={COLUMNS}
        href={(row) => `/replays/${row.id}`}
        empty={
          <NothingYet
            icon={RotateCcw}
            title="No bulk replays yet"
            action={<ButtonLink href="/inbox">Open the inbox</ButtonLink>}
          >
            Select notifications in the inbox, or open a group of exceptions, and choose Replay.
          </NothingYet>
        }
      />
    </>
  );
}
