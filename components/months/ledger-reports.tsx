"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api, type Outputs } from "@/components/api/client";
import { ExportLink } from "@/components/exports/export-link";
import { Journal } from "@/components/ledger/journal";
import { journalPath } from "@/components/ledger/links";
import { AccountName, CODE_COLUMN, sideColumn, TrialBalance } from "@/components/ledger/trial-balance";
import { formatDay } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { ledgerLabel } from "@/lib/registers/ledger/labels";
import type { ReportProps } from "./month";

export function MonthTrialBalance({ month: { month, lastDay }, mode }: ReportProps) {
  const input = { month, mode };
  const balances = useQuery(api.months.trialBalance.queryOptions({ input }));
  return (
    <Section
      title="Trial balance"
      description={`At the end of ${formatDay(lastDay)}.`}
      actions={<ExportLink of={api.months.trialBalance} input={input} />}
    >
      <QueryBoundary query={balances}>{({ data }) => <TrialBalance rows={data} asOf={lastDay} />}</QueryBoundary>
    </Section>
  );
}

type DailyLine = Outputs["months"]["dailyJournal"]["data"][number];

const entryOf = (line?: DailyLine) => `${line?.day} ${line?.currency} ${line?.kind}`;

/** Journal lines that balance each other form one entry, and only its first line bears the entry's name. */
const inEntries = (lines: DailyLine[]) =>
  lines.map((line, index) => ({ ...line, opensEntry: entryOf(line) !== entryOf(lines[index - 1]) }));

const entryName = ({ day, kind }: DailyLine) =>
  `${formatDay(day, { day: "numeric", month: "short" })} · ${ledgerLabel(kind)}`;

const DAILY_COLUMNS: Column<ReturnType<typeof inEntries>[number]>[] = [
  {
    header: "Entry",
    hideBelow: "sm",
    cell: (line) => <span className={line.opensEntry ? "font-medium" : "sr-only"}>{entryName(line)}</span>,
  },
  { ...CODE_COLUMN, hideBelow: "sm" },
  {
    header: "Account",
    cell(line) {
      const { day, kind, mode, currency, account, source } = line;
      return (
        <>
          {line.opensEntry && <div className="font-medium @lg:hidden">{entryName(line)}</div>}
          <Link className="link" href={journalPath({ mode, kind, currency, account, source, first: day, last: day })}>
            <AccountName account={account} source={source} />
          </Link>
        </>
      );
    },
  },
  sideColumn("debit"),
  sideColumn("credit"),
];

export function DailyJournal({ month, mode }: ReportProps) {
  const input = { month: month.month, mode };
  const lines = useQuery(api.months.dailyJournal.queryOptions({ input }));
  return (
    <Section
      title="Daily journal"
      description="In the ledger's own currencies, and not rounded. The file to import is under General ledger."
      actions={<ExportLink of={api.months.dailyJournal} input={input} />}
    >
      <QueryBoundary query={lines}>
        {({ data }) => (
          <Table
            label="Daily journal"
            rows={inEntries(data)}
            columns={DAILY_COLUMNS}
            empty="No money moved in this month."
          />
        )}
      </QueryBoundary>
    </Section>
  );
}

const NONE = <div className="card px-4 py-3 text-muted">None.</div>;

export function LateArrivals({ month: { month, firstDay, lastDay, status }, mode }: ReportProps) {
  return (
    <>
      {(status === "closed" || status === "locked") && (
        <Section
          title="Arrived after the close"
          description="These belong to this month, but are in a later month's figures."
        >
          <Journal
            label="Arrived after the close"
            urlKey="after"
            input={{ mode, belongsTo: month }}
            empty={NONE}
            embedded
          />
        </Section>
      )}
      <Section
        title="From earlier months"
        description="These are in this month's figures, since their own month was closed."
      >
        <Journal
          label="From earlier months"
          input={{ mode, late: true, first: firstDay, last: lastDay }}
          empty={NONE}
          embedded
        />
      </Section>
    </>
  );
}
