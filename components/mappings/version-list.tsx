"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { api, type Outputs } from "@/components/api/client";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/page";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";

export type Version = Outputs["mappings"]["get"];

export function VersionList({ slug, onOpen }: { slug: string; onOpen: (version: Version) => void }) {
  const query = useInfiniteQuery(
    api.mappings.versions.infiniteOptions({
      input: (cursor: string | undefined) => ({ slug, cursor, limit: 10 }),
      initialPageParam: undefined,
      getNextPageParam: ({ nextCursor }) => nextCursor,
    }),
  );
  const rows = query.data?.pages.flatMap(({ data }) => data) ?? [];
  const columns: Column<Version>[] = [
    {
      header: "Version",
      cell: (row) => (
        <span className="whitespace-nowrap">
          {row.version} {row === rows[0] && <Badge tone="success">In use</Badge>}
        </span>
      ),
    },
    { header: "Reason", cell: (row) => <span className="wrap-anywhere">{row.reason ?? "The source was added."}</span> },
    { header: "By", hideBelow: "sm", cell: (row) => row.savedBy },
    { header: "Saved", hideBelow: "sm", cell: (row) => <Time value={row.savedAt} /> },
    {
      header: "",
      align: "right",
      cell: (row) => (
        <Button size="sm" aria-label={`Open version ${row.version}`} onClick={() => onOpen(row)}>
          Open
        </Button>
      ),
    },
  ];
  return (
    <Section title="Versions" description="Each attempt in a notification's timeline names the version that it used.">
      <Table label="Versions" rows={rows} columns={columns} empty={query.error?.message ?? "Loading…"} />
      {query.hasNextPage && (
        <Button className="self-start" pending={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
          Show older
        </Button>
      )}
    </Section>
  );
}
