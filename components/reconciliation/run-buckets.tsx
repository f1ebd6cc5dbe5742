"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Amounts } from "@/components/ui/amount";
import { Button } from "@/components/ui/button";
import { SidePanel } from "@/components/ui/dialog";
import { formatCount, plural } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { BUCKET_TITLES } from "@/lib/finance/reconciliation/titles";
import type { Summary } from "./types";

type Rows = NonNullable<Summary["rows"]>;
type Bucket = Rows["buckets"][number];
type FileRow = { line: number; cells: string[] };

const PAGE_ROWS = 100;

function BucketRows({ id, bucket }: { id: string; bucket: number }) {
  const query = useInfiniteQuery(
    api.reconciliations.rows.infiniteOptions({
      input: (cursor: string | undefined) => ({ id, bucket, cursor, limit: PAGE_ROWS }),
      initialPageParam: undefined,
      getNextPageParam: (page) => page.nextCursor ?? undefined,
      // A bucket's id means other rows once the file is mapped again, and each page reads the file.
      gcTime: 0,
      staleTime: "static",
    }),
  );
  return (
    <QueryBoundary query={query}>
      {({ pages }) => {
        const columns: Column<FileRow>[] = [
          { header: "Line", cell: ({ line }) => <span className="text-muted tabular-nums">{line}</span> },
          ...(pages[0]?.headers ?? []).map((header, index): Column<FileRow> => ({
            header: header || "(no name)",
            cell: ({ cells }) => <span className="whitespace-nowrap">{cells[index]}</span>,
          })),
        ];
        return (
          <>
            <Table label="Rows as the file has them" rows={pages.flatMap(({ data }) => data)} columns={columns} />
            {query.hasNextPage && (
              <Button
                className="self-center"
                pending={query.isFetchingNextPage}
                onClick={() => void query.fetchNextPage()}
              >
                Show more
              </Button>
            )}
          </>
        );
      }}
    </QueryBoundary>
  );
}

export function RunBuckets({ id, rows }: { id: string; rows: Rows }) {
  const mayOpen = useMe().can("read_bodies");
  const [shown, setShown] = useState<Bucket>();
  const columns: Column<Bucket>[] = [
    {
      header: "Where they ended",
      cell: (place) => (
        <>
          {mayOpen ? (
            <button type="button" className="link text-left" onClick={() => setShown(place)}>
              {BUCKET_TITLES[place.bucket]}
            </button>
          ) : (
            BUCKET_TITLES[place.bucket]
          )}
          {place.rule && <span className="block text-xs wrap-anywhere text-muted">{place.rule}</span>}
        </>
      ),
    },
    { header: "Rows", align: "right", cell: ({ count }) => formatCount(count) },
    { header: "Sum", align: "right", cell: ({ sums }) => <Sums sums={sums} /> },
  ];
  return (
    <Section title="The file's rows" description="Each row is in one place, and together they make the file.">
      <Table
        label="The file's rows"
        rows={rows.buckets}
        columns={columns}
        empty="The file has no rows."
        footer={["The whole file", formatCount(rows.count), <Sums key="sums" sums={rows.sums} />]}
      />
      {shown && (
        <SidePanel
          open
          title={BUCKET_TITLES[shown.bucket]}
          description={[plural(shown.count, "row"), shown.rule].filter(Boolean).join(". ")}
          onClose={() => setShown(undefined)}
        >
          <BucketRows id={id} bucket={shown.id} />
        </SidePanel>
      )}
    </Section>
  );
}

const Sums = ({ sums }: Pick<Rows, "sums">) => (
  <span className="*:justify-end">
    <Amounts amounts={sums} />
  </span>
);
