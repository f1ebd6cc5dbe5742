"use client";

import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { MODES } from "@/components/lookups/modes";
import { SourceFilter } from "@/components/lookups/source-filter";
import { ButtonLink } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { DataList } from "@/components/ui/list/data-list";
import { filter, RangeFilter, SearchFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PageHeader } from "@/components/ui/page";
import type { PaymentStatus } from "@/db/schema/payments";
import { AskDialog } from "./ask-provider";
import { PAYMENT_COLUMNS } from "./columns";

const STATUSES = [
  "paid",
  "pending",
  "authorized",
  "failed",
  "canceled",
  "expired",
] as const satisfies readonly PaymentStatus[];

export function PaymentsPage() {
  const filters = useFilters({
    q: filter.text,
    source: filter.text,
    mode: filter.oneOf(MODES),
    status: filter.oneOf(STATUSES),
    from: filter.instant,
    to: filter.instant,
  });
  const canAsk = useMe().can("triage");
  const list = useList(api.payments.list, filters.values);
  return (
    <>
      <PageHeader
        title="Payments"
        description="One row for each payment, however many notifications mention it."
        actions={canAsk && <AskDialog />}
      />
      <DataList
        label="Payments"
        list={list}
        filters={filters}
        columns={Object.values(PAYMENT_COLUMNS)}
        href={({ id }) => `/payments/${id}`}
        toolbar={
          <>
            <SearchFilter {...filters.bind("q")} placeholder="Order, customer, amount or id" />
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
