"use client";

import { api, type Outputs } from "@/components/api/client";
import { useList } from "@/components/api/use-list";
import { SourceFilter } from "@/components/lookups/source-filter";
import { SOURCE_COLUMN } from "@/components/lookups/source-name";
import { Amount } from "@/components/ui/amount";
import { ButtonLink } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { isZero } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, RangeFilter, SearchFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PhoneLine } from "@/components/ui/list/phone-line";
import { PageHeader } from "@/components/ui/page";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import type { PaymentStatus } from "@/db/schema/payments";
import { PaymentStatusBadge } from "./payment-status";

const MODES = ["live", "test"] as const;
const STATUSES = [
  "paid",
  "pending",
  "authorized",
  "failed",
  "canceled",
  "expired",
] as const satisfies readonly PaymentStatus[];

const unlessZero = (value: string, currency: string) => (
  <Amount value={isZero(value) ? null : value} currency={currency} />
);

const COLUMNS: Column<Outputs["payments"]["list"]["data"][number]>[] = [
  {
    header: "Payment",
    cell: (row) => (
      <>
        <span className="font-mono text-xs" title={row.externalId}>
          {row.externalId}
        </span>
        <PhoneLine at={row.createdAt} />
      </>
    ),
  },
  {
    header: "Reference",
    width: 164,
    hideBelow: "md",
    cell: (row) => row.reference ?? <span className="text-muted">—</span>,
  },
  {
    header: "Amount",
    width: 128,
    align: "right",
    cell: (row) => <Amount value={row.amount} currency={row.currency} className="font-medium" />,
  },
  { header: "Status", width: 112, cell: (row) => <PaymentStatusBadge status={row.status} /> },
  {
    header: "Refunded",
    width: 124,
    align: "right",
    hideBelow: "md",
    cell: (row) => unlessZero(row.refunded, row.currency),
  },
  {
    header: "Disputed",
    width: 124,
    align: "right",
    hideBelow: "lg",
    cell: (row) => unlessZero(row.disputed, row.currency),
  },
  SOURCE_COLUMN,
  { header: "Created", width: 104, align: "right", hideBelow: "sm", cell: (row) => <Time value={row.createdAt} /> },
];

export function PaymentsPage() {
  const filters = useFilters({
    q: filter.text,
    source: filter.text,
    mode: filter.oneOf(MODES),
    status: filter.oneOf(STATUSES),
    from: filter.instant,
    to: filter.instant,
  });
  const list = useList(api.payments.list, filters.values);
  return (
    <>
      <PageHeader title="Payments" description="One row for each payment, however many notifications mention it." />
      <DataList
        label="Payments"
        list={list}
        filters={filters}
        columns={COLUMNS}
        href={({ id }) => `/payments/${id}`}
        toolbar={
          <>
            <SearchFilter {...filters.bind("q")} placeholder="Id, reference, email or amount" />
            <SourceFilter {...filters.bind("source")} />
            <SelectFilter label="Mode" options={MODES} {...filters.bind("mode")} />
            <SelectFilter label="Status" options={STATUSES} {...filters.bind("status")} />
            <RangeFilter value={filters.values} onChange={filters.set} />
          </>
        }
        empty={
          <NothingYet title="No payments yet" action={<ButtonLink href="/sources">Go to Sources</ButtonLink>}>
            A payment appears with the first notification that a source sends about it.
          </NothingYet>
        }
      />
    </>
  );
}
