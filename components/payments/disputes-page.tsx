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
import { Time, useNow } from "@/components/ui/time";
import type { Tone } from "@/components/ui/tone";
import { DISPUTE_STATES, type DisputeState } from "@/db/formats/words";
import {
  AMOUNT_COLUMN,
  CREATED_COLUMN,
  NOTHING,
  PART_FILTERS,
  PAYMENT_COLUMN,
  reasonColumn,
  type Dispute,
} from "./part-list";

const TONES: Record<DisputeState, Tone> = {
  needs_response: "danger",
  under_review: "info",
  withheld: "warning",
  won: "success",
  lost: "neutral",
  closed: "neutral",
};

/** A deadline matters only while the dispute waits for an answer. */
function Deadline({ dispute: { status, respondBy } }: { dispute: Dispute }) {
  const now = useNow();
  if (status !== "needs_response" || !respondBy) return NOTHING;
  return (
    <>
      <Time value={respondBy} format="minute" />
      {respondBy.getTime() < now && <span className="text-danger">, passed</span>}
    </>
  );
}

const COLUMNS: Column<Dispute>[] = [
  PAYMENT_COLUMN,
  AMOUNT_COLUMN,
  { header: "Status", width: 148, cell: ({ status }) => <StatusBadge status={status} tone={TONES[status]} /> },
  { header: "Respond by", width: 164, hideBelow: "sm", cell: (dispute) => <Deadline dispute={dispute} /> },
  reasonColumn("Reason"),
  SOURCE_COLUMN,
  CREATED_COLUMN,
];

export function DisputesPage() {
  const filters = useFilters({ ...PART_FILTERS, status: filter.oneOf(DISPUTE_STATES) });
  const list = useList(api.disputes.list, filters.values);
  return (
    <>
      <PageHeader
        title="Disputes"
        description="Payments that customers have challenged. Answer them at the provider."
      />
      <DataList
        label="Disputes"
        list={list}
        filters={filters}
        columns={COLUMNS}
        href={({ paymentId }) => `/payments/${paymentId}`}
        toolbar={
          <>
            <SearchFilter {...filters.bind("q")} placeholder="Id, reference or amount" />
            <SourceFilter {...filters.bind("source")} />
            <SelectFilter label="Mode" options={MODES} {...filters.bind("mode")} />
            <SelectFilter label="Status" options={DISPUTE_STATES} {...filters.bind("status")} />
            <RangeFilter value={filters.values} onChange={filters.set} />
          </>
        }
        empty={
          <NothingYet title="No disputes yet">
            A dispute appears when its provider reports it, and is an exception until it is answered or decided.
          </NothingYet>
        }
      />
    </>
  );
}
