"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { TrendingDown } from "lucide-react";
import Link from "next/link";
import { api } from "@/components/api/client";
import { useList } from "@/components/api/use-list";
import { Amount } from "@/components/ui/amount";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { CopyButton, Id } from "@/components/ui/copy";
import { NothingYet } from "@/components/ui/empty";
import { formatAmount, formatCount, formatDecimal, humanize, isZero } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, RangeFilter, SearchFilter, SelectFilter, useFilters, type Range } from "@/components/ui/list/filters";
import { PhoneLine } from "@/components/ui/list/phone-line";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { topUpPath, type Entry, type Wallet } from "./status";

/** Room for six decimals. */
const FINE_AMOUNT_WIDTH = 152;
const ONLY = ["crossings", "credits"] as const;

const kindOf = ({ kind }: Pick<Entry, "kind">) => (kind === "top_up" ? "Top-up" : humanize(kind));

/** An entry that Quittance made itself has no idempotency key, but may have its top-up's. */
const keyOf = (entry: Entry) => entry.idempotencyKey ?? entry.topUpKey;

function Description({ entry }: { entry: Entry }) {
  const { walletId, topUpKey, paymentId, crossedFloor } = entry;
  const href = topUpKey ? topUpPath(walletId, topUpKey) : paymentId && `/payments/${paymentId}`;
  const note = [entry.reason, entry.usageReference].filter(Boolean).join(" · ");
  return (
    <>
      {href ? (
        <Link href={href} scroll={false} prefetch={false} className="link">
          {kindOf(entry)}
        </Link>
      ) : (
        kindOf(entry)
      )}{" "}
      {crossedFloor && (
        <Badge tone="warning">
          <TrendingDown className="size-3" />
          Crossed the floor
        </Badge>
      )}{" "}
      <span className="text-muted" title={note}>
        {note}
      </span>
      <PhoneLine at={entry.at} />
    </>
  );
}

function Change({ entry: { amount, heldChange, currency } }: { entry: Entry }) {
  if (!isZero(amount)) return <Amount value={amount} currency={currency} signed />;
  const freed = heldChange.startsWith("-");
  return (
    <span className="text-muted tabular-nums">{`${formatDecimal(heldChange.replace("-", ""), currency)} ${freed ? "freed" : "held"}`}</span>
  );
}

const COLUMNS: Column<Entry>[] = [
  { header: "Entry", cell: (entry) => <Description entry={entry} /> },
  { header: "Change", width: FINE_AMOUNT_WIDTH, align: "right", cell: (entry) => <Change entry={entry} /> },
  {
    header: "Balance",
    width: FINE_AMOUNT_WIDTH,
    align: "right",
    hideBelow: "sm",
    cell: ({ balance, currency }) => <Amount value={balance} currency={currency} />,
  },
  {
    header: "Available",
    width: FINE_AMOUNT_WIDTH,
    align: "right",
    hideBelow: "lg",
    cell: ({ available, currency }) => <Amount value={available} currency={currency} />,
  },
  { header: "Idempotency key", width: 160, hideBelow: "md", cell: (entry) => <Id value={keyOf(entry)} /> },
  {
    header: "When",
    width: 124,
    align: "right",
    hideBelow: "sm",
    cell: ({ at }) => <Time value={at} format="minute" />,
  },
];

/** The latest entry that crossed the floor, which a busy wallet's statement has thousands of rows down. */
export function LastCrossing({ wallet: { id } }: { wallet: Wallet }) {
  const input = { id, only: "crossings", limit: 1 } as const;
  const entry = useQuery(api.wallets.entries.queryOptions({ input })).data?.data[0];
  if (!entry) return null;
  return (
    <section aria-label="Last crossing" className="card flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-2.5">
      <p className="min-w-0 flex-1 basis-64">
        <span className="font-medium">Last crossed the floor</span> <Time value={entry.at} />: a{" "}
        {kindOf(entry).toLowerCase()} left {formatAmount(entry.available, entry.currency)} available.
      </p>
      {entry.topUpKey && <CopyButton value={entry.topUpKey} label="Copy the top-up's key" showLabel />}
      {entry.idempotencyKey && (
        <CopyButton value={entry.idempotencyKey} label={`Copy the ${kindOf(entry).toLowerCase()}'s key`} showLabel />
      )}
      {entry.topUpKey && (
        <ButtonLink size="sm" href={topUpPath(id, entry.topUpKey)}>
          Its top-up
        </ButtonLink>
      )}
    </section>
  );
}

export const useStatementFilters = () =>
  useFilters({ q: filter.text, only: filter.oneOf(ONLY), from: filter.instant, to: filter.instant });

const TOTAL_COLUMNS: Column<{ line: string; count?: number; amount: string; currency: string }>[] = [
  { header: "In this range", cell: ({ line }) => line },
  { header: "Entries", align: "right", cell: ({ count }) => count && formatCount(count) },
  { header: "Amount", align: "right", cell: ({ amount, currency }) => <Amount value={amount} currency={currency} /> },
];

function RangeTotals(input: Range & { id: string; through?: number }) {
  const statement = useQuery(api.wallets.statement.queryOptions({ input, placeholderData: keepPreviousData }));
  return (
    <QueryBoundary query={statement}>
      {({ currency, openingBalance, closingBalance, totals }) => (
        <Table
          label="Totals of the range"
          columns={TOTAL_COLUMNS}
          rows={[
            { line: "Balance at the start", amount: openingBalance, currency },
            ...totals
              .filter(({ amount }) => !isZero(amount))
              .map((total) => ({ ...total, line: kindOf(total), currency })),
          ]}
          footer={["Balance at the end", null, <Amount key="closing" value={closingBalance} currency={currency} />]}
        />
      )}
    </QueryBoundary>
  );
}

export function Statement({ wallet: { id } }: { wallet: Wallet }) {
  const filters = useStatementFilters();
  const list = useList(api.wallets.entries, { id, ...filters.values });
  const { from, to, q, only } = filters.values;
  // New entries wait behind their button, so the totals stop at the newest row that is shown.
  const through = (q ?? only) ? undefined : list.data?.[0]?.sequence;
  return (
    <div className="flex flex-col gap-3">
      {(from ?? to) && list.data && !list.outdated && <RangeTotals id={id} from={from} to={to} through={through} />}
      <DataList
        label="Statement"
        list={list}
        filters={filters}
        columns={COLUMNS}
        highlight={({ crossedFloor }) => crossedFloor}
        toolbar={
          <>
            <SearchFilter {...filters.bind("q")} placeholder="Whole key or usage reference" />
            <SelectFilter label="Entry" options={ONLY} {...filters.bind("only")} />
            <RangeFilter value={filters.values} onChange={filters.set} />
          </>
        }
        empty={<NothingYet title="No entries yet">Credits, debits and holds appear here as they are made.</NothingYet>}
      />
    </div>
  );
}
