"use client";

import { api, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { RecordDialog } from "@/components/ledger/record-dialog";
import { MODES } from "@/components/lookups/modes";
import { SourceFilter } from "@/components/lookups/source-filter";
import { SOURCE_COLUMN } from "@/components/lookups/source-name";
import { Amount } from "@/components/ui/amount";
import { NothingYet } from "@/components/ui/empty";
import { formatDay } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, RangeFilter, SearchFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PhoneLine } from "@/components/ui/list/phone-line";
import { PageHeader } from "@/components/ui/page";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { PAYOUT_STATUSES } from "@/db/formats/words";
import { PayoutBadge } from "./payout-status";

const COLUMNS: Column<Outputs["payouts"]["list"]["data"][number]>[] = [
  {
    header: "Payout",
    cell: (row) => (
      <>
        <span className="font-mono text-xs" title={row.externalId}>
          {row.externalId}
        </span>
        <PhoneLine at={row.sentAt} />
      </>
    ),
  },
  {
    header: "Amount",
    width: 140,
    align: "right",
    cell: (row) => <Amount value={row.amount} currency={row.currency} className="font-medium" />,
  },
  { header: "Status", width: 116, cell: (row) => <PayoutBadge status={row.status} /> },
  { header: "Expected", width: 160, hideBelow: "lg", cell: (row) => formatDay(row.expectedOn) },
  {
    header: "At the bank",
    width: 160,
    hideBelow: "md",
    cell: (row) => (row.arrivedOn ? formatDay(row.arrivedOn) : <span className="text-muted">—</span>),
  },
  SOURCE_COLUMN,
  { header: "Sent", width: 116, align: "right", hideBelow: "sm", cell: (row) => <Time value={row.sentAt} /> },
];

export function PayoutsPage() {
  const filters = useFilters({
    q: filter.text,
    source: filter.text,
    currency: filter.text,
    mode: filter.oneOf(MODES),
    status: filter.oneOf(PAYOUT_STATUSES),
    from: filter.instant,
    to: filter.instant,
  });
  const list = useList(api.payouts.list, filters.values);
  return (
    <>
      <PageHeader
        title="Payouts"
        description="What providers sent to the bank, and whether it arrived."
        actions={useMe().can("finance") && <RecordDialog />}
      />
      <DataList
        label="Payouts"
        list={list}
        filters={filters}
        columns={COLUMNS}
        href={({ id }) => `/bank/payouts/${id}`}
        toolbar={
          <>
            <SearchFilter {...filters.bind("q")} placeholder="Id, bank reference or amount" />
            <SourceFilter {...filters.bind("source")} />
            <SelectFilter label="Mode" options={MODES} {...filters.bind("mode")} />
            <SelectFilter label="Status" options={PAYOUT_STATUSES} {...filters.bind("status")} />
            <RangeFilter value={filters.values} onChange={filters.set} />
          </>
        }
        empty={
          <NothingYet title="No payouts yet">
            A payout appears when a provider announces it, a reconciliation lists it, or finance records it.
          </NothingYet>
        }
      />
    </>
  );
}
