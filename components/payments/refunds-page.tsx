"use client";

import { api } from "@/components/api/client";
import { useList } from "@/components/api/use-list";
import { MODES } from "@/components/lookups/modes";
import { SourceFilter } from "@/components/lookups/source-filter";
import { SOURCE_COLUMN } from "@/components/lookups/source-name";
import { StatusBadge } from "@/components/ui/badge";
import { NothingYet } from "@/components/ui/empty";
import { DataList } from "@/components/ui/list/data-list";
import { filter, RangeFilter, SearchFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PageHeader } from "@/components/ui/page";
import type { Column } from "@/components/ui/table";
import { REFUND_STATES } from "@/db/formats/words";
import {
  AMOUNT_COLUMN,
  CREATED_COLUMN,
  NOTHING,
  PART_FILTERS,
  PAYMENT_COLUMN,
  reasonColumn,
  type Refund,
} from "./part-list";

const COLUMNS: Column<Refund>[] = [
  PAYMENT_COLUMN,
  AMOUNT_COLUMN,
  {
    header: "Status",
    width: 128,
    cell: ({ status }) => <StatusBadge status={status} tone={status === "succeeded" ? "success" : undefined} />,
  },
  reasonColumn("Why it failed"),
  {
    header: "Bank reference",
    width: 196,
    hideBelow: "lg",
    cell: ({ bankReference }) => (bankReference ? <span className="font-mono text-xs">{bankReference}</span> : NOTHING),
  },
  SOURCE_COLUMN,
  CREATED_COLUMN,
];

export function RefundsPage() {
  const filters = useFilters({ ...PART_FILTERS, status: filter.oneOf(REFUND_STATES) });
  const list = useList(api.refunds.list, filters.values);
  return (
    <>
      <PageHeader title="Refunds" description="Money on its way back to customers, and whether it got there." />
      <DataList
        label="Refunds"
        list={list}
        filters={filters}
        columns={COLUMNS}
        href={({ paymentId }) => `/payments/${paymentId}`}
        toolbar={
          <>
            <SearchFilter {...filters.bind("q")} placeholder="Id, reference or amount" />
            <SourceFilter {...filters.bind("source")} />
            <SelectFilter label="Mode" options={MODES} {...filters.bind("mode")} />
            <SelectFilter label="Status" options={REFUND_STATES} {...filters.bind("status")} />
            <RangeFilter value={filters.values} onChange={filters.set} />
          </>
        }
        empty={
          <NothingYet title="No refunds yet">
            Refunds are made at the provider, and appear here when it reports them. One that fails is also an exception.
          </NothingYet>
        }
      />
    </>
  );
}
