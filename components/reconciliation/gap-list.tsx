"use client";

import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { SourceFilter } from "@/components/lookups/source-filter";
import { Amount } from "@/components/ui/amount";
import { StatusBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { formatDay, humanize } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, SearchFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import type { Column } from "@/components/ui/table";
import { GAP_TITLES } from "@/lib/finance/reconciliation/titles";
import { AcceptDialog, ApplyDialog } from "./gap-dialogs";
import type { Gap, GapSelection } from "./types";

const KINDS = Object.keys(GAP_TITLES) as Gap["kind"][];

export function GapBadge({ gap: { status, appliedAt, proposed, exception } }: { gap: Gap }) {
  if (exception.resolution === "healed")
    return <StatusBadge status="done" label={appliedAt ? "Applied" : "Closed itself"} />;
  if (status === "closed") return <StatusBadge status="done" label={humanize(exception.resolution ?? "closed")} />;
  if (appliedAt) return <StatusBadge status="queued" label="Applying" />;
  if (proposed) return <StatusBadge status="pending" label="Proposed" />;
  return <StatusBadge status={exception.severity === "urgent" ? "urgent" : "open"} />;
}

const PART_FIELDS: Partial<Record<Gap["kind"], "refunded" | "disputed">> = {
  refund_differs: "refunded",
  refund_unlisted: "refunded",
  dispute_differs: "disputed",
  dispute_unlisted: "disputed",
};

/** One side's value of whatever the gap is about: the status, fee, refund, dispute or amount. */
function DifferingValue({ gap, side }: { gap: Gap; side: Gap["ours"] }) {
  if (!side) return <span className="text-muted">None</span>;
  if (gap.kind === "status_differs") return humanize(side.status ?? "paid");
  const fee = side.fees?.[0];
  if (gap.kind === "fee_differs") return fee ? <Amount value={fee.amount} currency={fee.currency} /> : "None";
  const value = side[PART_FIELDS[gap.kind] ?? "amount"];
  return value && <Amount value={value} currency={side.currency} />;
}

const COLUMNS: Column<Gap>[] = [
  { header: "Record", cell: (gap) => <span className="font-mono">{gap.externalId}</span> },
  { header: "Gap", width: 175, cell: (gap) => GAP_TITLES[gap.kind] },
  {
    header: "Official",
    width: 135,
    align: "right",
    hideBelow: "md",
    cell: (gap) => <DifferingValue gap={gap} side={gap.official} />,
  },
  {
    header: "Here",
    width: 135,
    align: "right",
    hideBelow: "md",
    cell: (gap) => <DifferingValue gap={gap} side={gap.ours} />,
  },
  { header: "Owner", width: 170, hideBelow: "lg", cell: ({ exception: { owner } }) => owner.name || owner.email },
  { header: "State", width: 115, hideBelow: "sm", cell: (gap) => <GapBadge gap={gap} /> },
];

/** A list of gaps. `within` holds the filters that the page fixes; the reader can add others. */
export function GapList({
  within,
  empty,
}: {
  within: Pick<GapSelection, "reconciliationId" | "status">;
  empty: ReactNode;
}) {
  const { can } = useMe();
  const filters = useFilters({ q: filter.text, kind: filter.oneOf(KINDS), source: filter.text, day: filter.text });
  const matching = { ...filters.values, ...within };
  const list = useList(api.gaps.list, matching);
  const { day } = filters.values;
  return (
    <DataList
      label="Gaps"
      list={list}
      filters={filters}
      columns={COLUMNS}
      href={(gap) => `/gaps/${gap.id}`}
      empty={empty}
      toolbar={
        <>
          <SearchFilter {...filters.bind("q")} placeholder="Payment id" />
          <SelectFilter
            label="Kind"
            options={KINDS.map((value) => ({ value, label: GAP_TITLES[value] }))}
            {...filters.bind("kind")}
          />
          {!within.reconciliationId && <SourceFilter {...filters.bind("source")} />}
          {day && !Number.isNaN(Date.parse(day)) && (
            <Button title="Show every day" onClick={() => filters.set({ day: undefined })}>
              {formatDay(day)}
            </Button>
          )}
        </>
      }
      allowAllMatching
      bulkActions={
        can("triage") && within.status !== "closed"
          ? ({ ids, allMatching, except, clear }) => {
              const selection: GapSelection = allMatching ? { ...matching, status: "open", except } : { ids };
              return (
                <>
                  <ApplyDialog title="Apply the official records" selection={selection} onDone={clear} />
                  {can("finance") && <AcceptDialog selection={selection} onDone={clear} />}
                </>
              );
            }
          : undefined
      }
    />
  );
}
