"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api, type Outputs } from "@/components/api/client";
import { useList } from "@/components/api/use-list";
import { useCompanyCalendar } from "@/components/lookups/company-calendar";
import { SourceLink } from "@/components/lookups/source-name";
import { StatusBadge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { AllClear } from "@/components/ui/empty";
import { formatDuration } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { Section } from "@/components/ui/page";
import { Table, type Column } from "@/components/ui/table";
import { Time, useNow } from "@/components/ui/time";
import { dayOf } from "@/lib/kernel/calendar/days";
import { DAY_MS } from "@/lib/kernel/durations";
import { openGapsText } from "./run-badge";

type Outage = Outputs["outages"]["list"]["data"][number];

const OUTAGES_SHOWN = 8;
const UNCHECKED_SHOWN_FOR_MS = 3 * DAY_MS;

function FollowUp({ outage: { source, from, to, reconciliation: run } }: { outage: Outage }) {
  const timeZone = useCompanyCalendar()?.timeZone;
  if (!to)
    return (
      <ButtonLink size="sm" href={`/rejections?source=${source}`}>
        See the rejections
      </ButtonLink>
    );
  if (!run) {
    const days = timeZone ? `&first=${dayOf(from, timeZone)}&last=${dayOf(to, timeZone)}` : "";
    return (
      <ButtonLink size="sm" href={`/reconciliations/new?source=${source}${days}`}>
        Check it
      </ButtonLink>
    );
  }
  const href = `/reconciliations/${run.id}`;
  if (run.openGaps > 0)
    return (
      <ButtonLink size="sm" variant="primary" href={href} title={openGapsText(run.openGaps)}>
        See what was missed
      </ButtonLink>
    );
  return (
    <Link href={href}>
      <StatusBadge status={run.status} label={run.status === "done" ? "Nothing missing" : undefined} />
    </Link>
  );
}

const COLUMNS: Column<Outage>[] = [
  { header: "Source", cell: (outage) => <SourceLink slug={outage.source} /> },
  {
    header: "Cause",
    hideBelow: "sm",
    cell: ({ cause }) => (cause === "down" ? "Intake was down" : "Notifications were rejected"),
  },
  { header: "Began", hideBelow: "md", cell: ({ from }) => <Time value={from} format="minute" /> },
  { header: "Lasted", cell: ({ from, to }) => (to ? formatDuration(to.getTime() - from.getTime()) : "Still going on") },
  { header: "", width: 180, align: "right", cell: (outage) => <FollowUp outage={outage} /> },
];

/** Shows only the outages that may still need a person. */
export function RecentOutages({ source }: { source?: string }) {
  const input = { source, limit: OUTAGES_SHOWN };
  const latest = useQuery(api.outages.list.queryOptions({ input })).data?.data ?? [];
  const now = useNow();
  const outages = latest.filter(({ to, reconciliation: run }) =>
    run ? run.status !== "done" || run.openGaps > 0 : !to || now - to.getTime() < UNCHECKED_SHOWN_FOR_MS,
  );
  if (outages.length === 0) return null;
  return (
    <Section title="Recent outages" description="Times when notifications could not be received.">
      <Table label="Recent outages" rows={outages} columns={COLUMNS} />
    </Section>
  );
}

export function OutageList({ source }: { source?: string }) {
  const list = useList(api.outages.list, { source });
  return (
    <DataList
      label="Outages"
      list={list}
      columns={COLUMNS}
      empty={<AllClear title="No outages">Notifications could always get in.</AllClear>}
    />
  );
}
