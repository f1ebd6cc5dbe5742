"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api, type Outputs } from "@/components/api/client";
import { ExportLink } from "@/components/exports/export-link";
import { Amount } from "@/components/ui/amount";
import { ModeBadge } from "@/components/ui/badge";
import { formatCount } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { toDecimal, toMicros } from "@/db/micros";
import { MonthsHeader } from "./months-header";
import { TimeToClose } from "./time-to-close";

type Row = Outputs["reports"]["ageing"]["data"][number];
type OwnersRows = { owner: Row["owner"]; rows: Row[] };

const AGES: Record<Row["age"], string> = {
  under_1_day: "Under a day",
  "1_to_7_days": "1 to 7 days",
  "7_to_30_days": "7 to 30 days",
  over_30_days: "Over 30 days",
};

/** One sum for each mode and currency, since those are never added together. */
function amountsOf(rows: Row[]) {
  const sums = new Map<string, { mode: Row["mode"]; currency: string; sum: bigint }>();
  for (const { mode, currency, amount } of rows) {
    if (!currency || !amount) continue;
    const key = `${mode} ${currency}`;
    sums.set(key, { mode, currency, sum: (sums.get(key)?.sum ?? 0n) + toMicros(amount) });
  }
  return [...sums];
}

function Cell({ rows }: { rows: Row[] }) {
  if (rows.length === 0) return <span className="text-muted">—</span>;
  return (
    <>
      <div className="font-medium">{formatCount(rows.reduce((sum, row) => sum + row.count, 0))}</div>
      {amountsOf(rows).map(([key, { mode, currency, sum }]) => (
        <div key={key} className="text-xs whitespace-nowrap">
          {mode && <ModeBadge mode={mode} />} <Amount value={toDecimal(sum)} currency={currency} />
        </div>
      ))}
    </>
  );
}

const SPANS = [
  { header: "All", among: (rows: Row[]) => rows },
  ...Object.entries(AGES).map(([age, header]) => ({
    header,
    among: (rows: Row[]) => rows.filter((row) => row.age === age),
  })),
];

const COLUMNS: Column<OwnersRows>[] = [
  {
    header: "Owner",
    cell: ({ owner }) => (
      <Link className="link" href={`/exceptions?tab=open&owner=${owner.id}`}>
        {owner.name}
      </Link>
    ),
  },
  ...SPANS.map(({ header, among }): Column<OwnersRows> => ({
    header,
    align: "right",
    cell: ({ rows }) => <Cell rows={among(rows)} />,
  })),
];

const byOwner = (rows: Row[]): OwnersRows[] =>
  [...new Map(rows.map(({ owner }) => [owner.id, owner])).values()].map((owner) => ({
    owner,
    rows: rows.filter((row) => row.owner.id === owner.id),
  }));

export function AgeingPage() {
  const ageing = useQuery(api.reports.ageing.queryOptions({ input: {} }));
  return (
    <>
      <MonthsHeader />
      <Section
        title="Open exceptions"
        description="How many each person holds and the amount at risk, by age."
        actions={<ExportLink of={api.reports.ageing} />}
      >
        <QueryBoundary query={ageing}>
          {({ data }) => (
            <Table
              label="Open exceptions by age"
              rows={byOwner(data)}
              columns={COLUMNS}
              footer={["Everyone", ...SPANS.map(({ header, among }) => <Cell key={header} rows={among(data)} />)]}
              empty="No exception is open."
            />
          )}
        </QueryBoundary>
      </Section>
      <TimeToClose />
    </>
  );
}
