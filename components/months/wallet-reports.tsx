"use client";

import { useQuery } from "@tanstack/react-query";
import { api, type Outputs } from "@/components/api/client";
import { useList } from "@/components/api/use-list";
import { ExportLink } from "@/components/exports/export-link";
import { journalPath } from "@/components/ledger/links";
import { Amount } from "@/components/ui/amount";
import { NothingYet } from "@/components/ui/empty";
import { humanize } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, SearchFilter, useFilters } from "@/components/ui/list/filters";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import type { Column } from "@/components/ui/table";
import type { ReportProps } from "./month";
import { RollForward, RollForwards } from "./roll-forward";

type Roll = Outputs["months"]["walletRollForward"]["data"][number];
type Statement = Outputs["months"]["walletStatements"]["data"][number];

export function WalletReports({ month, mode }: ReportProps) {
  const input = { month: month.month, mode };
  const rolls = useQuery(api.months.walletRollForward.queryOptions({ input }));
  return (
    <QueryBoundary query={rolls}>
      {({ data }) =>
        data.length === 0 ? (
          <NothingYet title={`There were no ${mode} wallets in this month`} />
        ) : (
          <>
            <Section
              title="Wallets"
              description="What you owe to customers by the ledger, beside the sum of their own statements."
              actions={<ExportLink of={api.months.walletRollForward} input={input} />}
            >
              <RollForwards>
                {data.map((roll) => (
                  <RollCard key={roll.currency} month={month} mode={mode} roll={roll} />
                ))}
              </RollForwards>
            </Section>
            <Statements month={month} mode={mode} />
          </>
        )
      }
    </QueryBoundary>
  );
}

function RollCard({ month, mode, roll }: ReportProps & { roll: Roll }) {
  const { currency } = roll;
  const listed = (kind: string) =>
    journalPath({ mode, currency, kind, account: "wallets", first: month.firstDay, last: month.lastDay });
  return (
    <RollForward
      title={`Wallets in ${currency}`}
      currency={currency}
      difference={roll.difference}
      lines={[
        { label: "Opening", amount: roll.opening },
        { sign: "+", label: "Top-ups and payments", amount: roll.topUps, href: listed("wallet_funding") },
        { sign: "+", label: "Credits", amount: roll.credits, href: listed("wallet_credits") },
        { sign: "−", label: "Usage", amount: roll.usage, href: listed("usage") },
        { sign: "−", label: "Recurring charges", amount: roll.charges, href: listed("recurring_charge") },
        { sign: "−", label: "Refunds and disputes", amount: roll.refunds, href: listed("wallet_refunds") },
        {
          sign: "=",
          label: "Closing",
          amount: roll.closing,
          href: journalPath({ mode, currency, account: "wallets", last: month.lastDay }),
        },
        { label: "Sum of the wallets", amount: roll.sumOfWallets },
      ]}
    />
  );
}

const COLUMNS: Column<Statement>[] = [
  { header: "Wallet", cell: (row) => row.reference },
  ...(["opening", "added", "taken", "closing"] as const).map((name): Column<Statement> => ({
    header: humanize(name),
    width: 150,
    align: "right",
    hideBelow: name === "closing" ? undefined : "md",
    cell: (row) => <Amount value={row[name]} currency={row.currency} />,
  })),
];

function Statements({ month: { month, from, to }, mode }: ReportProps) {
  const filters = useFilters({ q: filter.text });
  const list = useList(api.months.walletStatements, { month, mode, ...filters.values });
  return (
    <Section title="Statements" description="Open one for each of its entries in this month.">
      <DataList
        label="Wallet statements"
        list={list}
        filters={filters}
        columns={COLUMNS}
        href={({ id }) => `/wallets/${id}?from=${from.toISOString()}&to=${to.toISOString()}`}
        toolbar={<SearchFilter placeholder="A wallet's reference" {...filters.bind("q")} />}
        empty={<NothingYet title="No wallets" />}
      />
    </Section>
  );
}
