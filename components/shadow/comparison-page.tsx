"use client";

import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useParams } from "next/navigation";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { Amount } from "@/components/ui/amount";
import { ModeBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { formatCount, plural } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Stat, Stats } from "@/components/ui/stat";
import type { Column } from "@/components/ui/table";
import { Tabs, useTab } from "@/components/ui/tabs";
import { Time } from "@/components/ui/time";
import { ComparisonBadge, ScopeName, SHADOW_PATH, type Comparison } from "./comparison";

type Gap = Outputs["shadowComparisons"]["gaps"]["data"][number];

const TITLES: Record<Gap["kind"], string> = {
  paid_not_fulfilled: "Paid, not fulfilled",
  fulfilled_not_paid: "Fulfilled, not paid",
  amount_differs: "Amount differs",
};
const KINDS = Object.keys(TITLES) as Gap["kind"][];

const sideOf = (side: Gap["paid"]) =>
  side ? <Amount value={side.amount} currency={side.currency} /> : <span className="text-muted">None</span>;

const COLUMNS: Column<Gap>[] = [
  { header: "Order", cell: (gap) => <span className="font-mono">{gap.reference}</span> },
  { header: "Gap", width: 150, cell: (gap) => TITLES[gap.kind] },
  { header: "Fulfilled", width: 135, align: "right", hideBelow: "sm", cell: (gap) => sideOf(gap.fulfilled) },
  { header: "Paid", width: 135, align: "right", hideBelow: "sm", cell: (gap) => sideOf(gap.paid) },
];

const LAST_COLUMN: Record<Gap["status"], Column<Gap>> = {
  open: { header: "Owner", width: 170, hideBelow: "md", cell: ({ owner }) => owner.name || owner.email },
  closed: { header: "Closed because", hideBelow: "md", cell: (gap) => gap.closedBecause },
};

function Gaps({ id }: { id: string }) {
  const tab = useTab(["open", "closed"]);
  const filters = useFilters({ kind: filter.oneOf(KINDS) });
  const list = useList(api.shadowComparisons.gaps, { id, status: tab.value, kind: filters.values.kind });
  return (
    <Tabs {...tab} label="Gaps">
      <DataList
        label="Gaps"
        list={list}
        filters={filters}
        columns={[...COLUMNS, LAST_COLUMN[tab.value]]}
        href={(gap) => `/exceptions/${gap.id}`}
        toolbar={
          <SelectFilter
            label="Kind"
            options={KINDS.map((value) => ({ value, label: TITLES[value] }))}
            {...filters.bind("kind")}
          />
        }
        empty={
          <NothingYet title={`No ${tab.value} gaps`}>
            A gap closes itself when a late payment, a refund or a later list explains it.
          </NothingYet>
        }
      />
    </Tabs>
  );
}

function Standing({ comparison: { status, replacedBy, openGaps } }: { comparison: Comparison }) {
  if (status === "discarded") return <Banner tone="neutral">This list was discarded, and counts for nothing.</Banner>;
  if (replacedBy)
    return (
      <Banner tone="neutral" action={<ButtonLink href={`${SHADOW_PATH}/${replacedBy}`}>Open the later one</ButtonLink>}>
        A later list covers the same days, and has taken over the gaps that remain.
      </Banner>
    );
  return (
    <Stats>
      <Stat label={TITLES.paid_not_fulfilled} value={formatCount(openGaps.paidNotFulfilled)} />
      <Stat label={TITLES.fulfilled_not_paid} value={formatCount(openGaps.fulfilledNotPaid)} />
      <Stat label={TITLES.amount_differs} value={formatCount(openGaps.amountDiffers)} />
    </Stats>
  );
}

export function ComparisonPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(api.shadowComparisons.get.queryOptions({ input: { id } }));
  const { data } = query;
  const mayDiscard = useMe().can("app_write") && data && data.status !== "discarded";
  return (
    <>
      <PageHeader
        title={data ? `Orders of ${data.range}` : "Shadow comparison"}
        back={{ href: SHADOW_PATH, label: "Shadow comparisons" }}
        badges={
          data && (
            <>
              <ComparisonBadge comparison={data} /> <ModeBadge mode={data.mode} />
            </>
          )
        }
        description={
          data && (
            <span className="wrap-anywhere">
              <ScopeName comparison={data} />, against {plural(data.orders, "order")}{" "}
              {data.fileName ? `from ${data.fileName}` : "posted through the API"}. Compared{" "}
              <Time value={data.createdAt} />.
            </span>
          )
        }
        actions={
          mayDiscard && (
            <ActionDialog
              title="Discard this list"
              description="The gaps that only it shows are closed. A list that it replaced counts again."
              trigger={<Button icon={Trash2}>Discard</Button>}
              submitLabel="Discard"
              success="List discarded"
              onSubmit={(form) => client.shadowComparisons.discard({ id, reason: form.text("reason") })}
            />
          )
        }
      />
      <QueryBoundary query={query}>
        {(comparison) => (
          <>
            <Standing comparison={comparison} />
            <Gaps id={id} />
          </>
        )}
      </QueryBoundary>
    </>
  );
}
