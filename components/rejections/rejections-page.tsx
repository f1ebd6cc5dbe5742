"use client";

import { useQueries, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { SourceFilter, useSources } from "@/components/lookups/source-filter";
import { SourceLink } from "@/components/lookups/source-name";
import { StatusBadge } from "@/components/ui/badge";
import { SidePanel } from "@/components/ui/dialog";
import { AllClear } from "@/components/ui/empty";
import { Facts } from "@/components/ui/facts";
import { formatBytes, formatCount } from "@/components/ui/format";
import { JsonViewer } from "@/components/ui/json-viewer";
import { DataList } from "@/components/ui/list/data-list";
import { filter, useFilters } from "@/components/ui/list/filters";
import { PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import type { Column } from "@/components/ui/table";
import { Time, useNow } from "@/components/ui/time";
import { healthQuery } from "./health";
import { IntakeBanners } from "./intake-banners";
import { IntakeTable } from "./intake-table";

type Rejection = Outputs["rejections"]["list"]["data"][number];

function Retries({ rejection }: { rejection: Rejection }) {
  const now = useNow();
  if (rejection.arrived) return <StatusBadge status="done" label="Came in since" />;
  return rejection.givesUpAt.getTime() > now ? (
    <Time value={rejection.givesUpAt} />
  ) : (
    <StatusBadge status="ended" tone="warning" />
  );
}

const COLUMNS: Column<Rejection>[] = [
  { header: "Cause", cell: (row) => <span title={row.cause}>{row.cause}</span> },
  { header: "Source", width: 150, hideBelow: "md", cell: (row) => <SourceLink slug={row.source} /> },
  {
    header: "Claimed id",
    width: 200,
    hideBelow: "lg",
    cell: (row) => <span className="font-mono text-xs">{row.externalId}</span>,
  },
  { header: "Tries", width: 70, align: "right", hideBelow: "md", cell: (row) => formatCount(row.tries) },
  { header: "Retries end", width: 140, hideBelow: "sm", cell: (row) => <Retries rejection={row} /> },
  { header: "Last try", width: 110, align: "right", cell: (row) => <Time value={row.receivedAt} /> },
];

export function RejectionsPage() {
  const filters = useFilters({ source: filter.text });
  const list = useList(api.rejections.list, filters.values);
  const [opened, setOpened] = useState<Rejection>();
  const { source } = filters.values;
  const sources = (useSources().data?.data ?? []).filter(({ slug, archivedAt }) =>
    source ? slug === source : !archivedAt,
  );
  const healths = useQueries({ queries: sources.map(({ slug }) => healthQuery(slug)) }).flatMap(
    ({ data }) => data ?? [],
  );
  return (
    <>
      <PageHeader
        title="Rejections"
        description="Requests that failed verification. Nothing in them is booked. If the secret was wrong, correct it and admit them."
        actions={<SourceFilter {...filters.bind("source")} />}
      />
      {healths.map((health) => (
        <IntakeBanners key={health.source} health={health} />
      ))}
      {healths.length > 0 && (
        <Section
          title="By source"
          description="Repeats and delay show when a provider is not getting our acknowledgements."
        >
          <IntakeTable healths={healths} />
        </Section>
      )}
      <Section title="Rejected requests">
        <DataList
          label="Rejections"
          list={list}
          columns={COLUMNS}
          onOpen={setOpened}
          empty={<AllClear title="No rejected requests" checkedAt={list.dataUpdatedAt} />}
        />
      </Section>
      <SidePanel title="Rejected request" open={opened !== undefined} onClose={() => setOpened(undefined)}>
        {opened && <Details rejection={opened} />}
      </SidePanel>
    </>
  );
}

function Details({ rejection }: { rejection: Rejection }) {
  const { can } = useMe();
  const content = useQuery(
    api.rejections.content.queryOptions({ input: { id: rejection.id }, enabled: can("read_bodies") }),
  );
  return (
    <>
      <Facts
        facts={{
          Cause: rejection.cause,
          Source: <SourceLink slug={rejection.source} />,
          "Claimed id": rejection.externalId,
          "Claimed type": rejection.type,
          "First try": <Time value={rejection.firstReceivedAt} format="exact" />,
          "Last try": <Time value={rejection.receivedAt} format="exact" />,
          Tries: formatCount(rejection.tries),
          "Retries end": <Retries rejection={rejection} />,
          Size: formatBytes(rejection.size),
          Headers: content.data?.headers.join(", "),
        }}
      />
      {can("read_bodies") && (
        <QueryBoundary query={content}>{({ body }) => <JsonViewer label="Body" text={body} />}</QueryBoundary>
      )}
    </>
  );
}
