"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api, type Outputs } from "@/components/api/client";
import { ExportLink } from "@/components/exports/export-link";
import { SOURCE_COLUMN } from "@/components/lookups/source-name";
import { CashTables } from "@/components/payouts/cash-tables";
import { PayoutBadge } from "@/components/payouts/payout-status";
import { Amount } from "@/components/ui/amount";
import { NothingYet } from "@/components/ui/empty";
import { formatDay } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import type { ReportProps } from "./month";

const PAYOUT_COLUMNS: Column<Outputs["months"]["payouts"]["data"][number]>[] = [
  {
    header: "Sent",
    cell: ({ id, sentOn }) => (
      <Link className="link whitespace-nowrap" href={`/bank/payouts/${id}`}>
        {formatDay(sentOn)}
      </Link>
    ),
  },
  SOURCE_COLUMN,
  { header: "Amount", align: "right", cell: (row) => <Amount value={row.amount} currency={row.currency} /> },
  { header: "Status", cell: (row) => <PayoutBadge status={row.status} /> },
  {
    header: "At the bank",
    hideBelow: "md",
    cell: ({ arrivedOn, account }) =>
      arrivedOn ? `${formatDay(arrivedOn)}, ${account}` : <span className="text-muted">—</span>,
  },
  {
    header: "In transit at the end",
    align: "right",
    hideBelow: "sm",
    cell: (row) => <Amount value={row.inTransit} currency={row.currency} />,
  },
];

const LOOSE_END_COLUMNS: Column<Outputs["months"]["bankLooseEnds"]["data"][number]>[] = [
  {
    header: "What",
    cell: ({ kind, lines, account }) => (
      <Link
        className="link wrap-anywhere"
        href={kind === "unmatched_lines" ? "/bank/lines?state=unmatched" : "/bank/statements"}
      >
        {kind === "unmatched_lines" ? `Unmatched lines: ${lines}` : `No statement of ${account}`}
      </Link>
    ),
  },
  { header: "Days", cell: ({ firstDay, lastDay }) => `${formatDay(firstDay)} to ${formatDay(lastDay)}` },
  { header: "Amount", align: "right", cell: (row) => <Amount value={row.amount} currency={row.currency} /> },
];

export function BankReports({ month, mode }: ReportProps) {
  const input = { month: month.month, mode };
  const cash = useQuery(api.months.cash.queryOptions({ input }));
  const payouts = useQuery(api.months.payouts.queryOptions({ input }));
  const looseEnds = useQuery(api.months.bankLooseEnds.queryOptions({ input }));
  if (cash.data?.data.length === 0) return <NothingYet title={`This month has no report on ${mode} cash`} />;
  return (
    <>
      <Section title="Cash at the month's end" actions={<ExportLink of={api.months.cash} input={input} />}>
        <QueryBoundary query={cash}>{({ data }) => <CashTables rows={data} day={month.lastDay} />}</QueryBoundary>
      </Section>
      <Section
        title="Payouts"
        description="Those that were sent or arrived in this month, or were in transit at its end."
        actions={<ExportLink of={api.months.payouts} input={input} />}
      >
        <QueryBoundary query={payouts}>
          {({ data }) => <Table label="Payouts" rows={data} columns={PAYOUT_COLUMNS} empty="None." />}
        </QueryBoundary>
      </Section>
      <Section title="Loose ends" description="Bank lines that are unmatched, and days without a statement.">
        <QueryBoundary query={looseEnds}>
          {({ data }) => <Table label="Loose ends" rows={data} columns={LOOSE_END_COLUMNS} empty="None." />}
        </QueryBoundary>
      </Section>
    </>
  );
}
