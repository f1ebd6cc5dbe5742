"use client";

import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import { useEffect, useEffectEvent } from "react";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { useList } from "@/components/api/use-list";
import { StatusBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { Facts } from "@/components/ui/facts";
import { formatCount, plural } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PageHeader, Section } from "@/components/ui/page";
import { Progress } from "@/components/ui/progress";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Stat, Stats } from "@/components/ui/stat";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { countFinished, RESULT_NAMES, RESULTS } from "./results";

const COLUMNS: Column<Outputs["replays"]["results"]["data"][number]>[] = [
  { header: "Notification", cell: (row) => <span className="font-mono text-xs font-normal">{row.externalId}</span> },
  { header: "Result", width: 180, cell: (row) => <StatusBadge status={row.result} {...RESULTS[row.result]} /> },
  { header: "Note", hideBelow: "md", cell: (row) => <span title={row.note ?? undefined}>{row.note}</span> },
  { header: "Received", width: 110, align: "right", hideBelow: "sm", cell: (row) => <Time value={row.receivedAt} /> },
];

export function ReplayPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(
    api.replays.get.queryOptions({
      input: { id },
    }),
  );
  return <QueryBoundary query={query}>{(replay) => <BulkReplay replay={replay} />}</QueryBoundary>;
}

function BulkReplay({ replay }: { replay: Outputs["replays"]["get"] }) {
  const { id, status, counts, owner } = replay;
  const { can } = useMe();
  const cancel = useAction(() => client.replays.cancel({ id }), {
    success: "Canceled. What is already in the inbox still finishes.",
  });
  const filters = useFilters({ result: filter.oneOf(RESULT_NAMES) });
  const list = useList(api.replays.results, { id, ...filters.values });
  const finished = countFinished(replay);
  const refetch = useEffectEvent(list.refetch);
  useEffect(() => refetch(), [finished]);
  const failures = (counts.invalid ?? 0) + (counts.failed ?? 0) + (counts.crashed ?? 0);

  return (
    <>
      <PageHeader
        title={`Replay of ${plural(replay.total, "notification")}`}
        back={{ href: "/replays", label: "Replays" }}
        badges={<StatusBadge status={status} />}
        actions={
          status === "running" &&
          can("triage") && (
            <Button pending={cancel.isPending} onClick={() => cancel.mutate()}>
              Cancel the rest
            </Button>
          )
        }
      />
      {failures > 0 && (
        <Banner
          tone="warning"
          action={<ButtonLink href={`/exceptions?tab=open&owner=${owner.id}`}>Open the exceptions</ButtonLink>}
        >
          {formatCount(failures)} did not go through. Their exceptions went to {owner.name}.
        </Banner>
      )}
      <div className="card flex flex-col gap-4 p-4">
        <Progress label="Replayed" value={finished} max={replay.total} />
        <Facts
          facts={{
            Reason: replay.reason,
            Chosen: replay.scope,
            Started: (
              <>
                <Time value={replay.startedAt} /> by {replay.startedBy.name}
              </>
            ),
            Finished: replay.finishedAt ? <Time value={replay.finishedAt} /> : undefined,
          }}
        />
      </div>
      <Stats>
        {RESULT_NAMES.filter((result) => counts[result]).map((result) => (
          <Stat
            key={result}
            label={RESULTS[result].label}
            value={formatCount(counts[result] ?? 0)}
            href={`/replays/${id}?result=${result}`}
          />
        ))}
      </Stats>
      <Section title="Results">
        <DataList
          label="Results"
          list={list}
          columns={COLUMNS}
          filters={filters}
          href={(row) => `/inbox/${row.id}`}
          toolbar={
            <SelectFilter
              label="Result"
              options={RESULT_NAMES.map((value) => ({ value, label: RESULTS[value].label }))}
              {...filters.bind("result")}
            />
          }
          empty={null}
        />
      </Section>
    </>
  );
}
