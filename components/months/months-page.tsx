"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api, type Outputs } from "@/components/api/client";
import { ExportLink } from "@/components/exports/export-link";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { formatMonth, MonthBadge } from "./month";
import { MonthsHeader } from "./months-header";

const COLUMNS: Column<Outputs["months"]["list"]["data"][number]>[] = [
  {
    header: "Month",
    cell: ({ month }) => (
      <Link className="link font-medium" href={`/month-end/${month}`}>
        {formatMonth(month)}
      </Link>
    ),
  },
  { header: "Status", cell: ({ status }) => <MonthBadge status={status} /> },
  { header: "Signed off by", hideBelow: "sm", cell: ({ signOff }) => signOff?.signedAs },
  { header: "Closed", align: "right", cell: ({ closedAt }) => <Time value={closedAt} format="day" /> },
];

export function MonthsPage() {
  const months = useQuery(api.months.list.queryOptions({ input: {} }));
  return (
    <>
      <MonthsHeader actions={<ExportLink of={api.months.list} />} />
      <QueryBoundary query={months}>
        {({ data }) => <Table label="Months" rows={data} columns={COLUMNS} />}
      </QueryBoundary>
    </>
  );
}
