"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { MODES } from "@/components/lookups/modes";
import { SourceFilter } from "@/components/lookups/source-filter";
import { usePeople } from "@/components/lookups/user-picker";
import { BulkReplayDialog } from "@/components/replays/bulk-replay-dialog";
import { ButtonLink } from "@/components/ui/button";
import { AllClear, NothingYet } from "@/components/ui/empty";
import { plural } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, RangeFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import type { Selection } from "@/components/ui/list/selection";
import { PageHeader } from "@/components/ui/page";
import { Loading } from "@/components/ui/query-boundary";
import { Tabs, useTab } from "@/components/ui/tabs";
import type { OpenView } from "@/lib/registers/exceptions/filter";
import { EXCEPTION_KINDS, KIND_NAMES } from "@/lib/registers/exceptions/kinds";
import { CLOSED_COLUMNS, GROUP_COLUMNS, type Group } from "./columns";
import { TriageActions } from "./triage-dialogs";
import { isReplayable, OPEN_VIEWS, VIEW_LABELS } from "./views";

const KINDS = KIND_NAMES.map((value) => ({ value, label: EXCEPTION_KINDS[value].title })).sort((a, b) =>
  a.label.localeCompare(b.label),
);

const ALL_CLEAR = {
  mine: "Nothing is yours right now",
  urgent: "Nothing is urgent",
  overdue: "Nothing is overdue",
  open: "No open exceptions",
  snoozed: "Nothing is snoozed",
};

const useExceptionFilters = () =>
  useFilters({ source: filter.text, kind: filter.oneOf(KIND_NAMES), owner: filter.text });

interface ListProps {
  filters: ReturnType<typeof useExceptionFilters>;
  toolbar: ReactNode;
}

/** The tab that opens first: one's own work, or everyone's if one has none. Closing work does not switch it. */
function useLanding(counts: Record<OpenView, number> | undefined, fresh: boolean) {
  const [settled, settle] = useState<OpenView>();
  const landing = counts && counts.mine === 0 && counts.open > 0 ? "open" : "mine";
  if (!settled && fresh) settle(landing);
  return settled ?? landing;
}

export function ExceptionsPage() {
  const filters = useExceptionFilters();
  const owners = usePeople().map(({ id, name }) => ({ value: id, label: name }));
  const {
    data: counts,
    isFetchedAfterMount,
    isFetching,
  } = useQuery(
    api.exceptionGroups.counts.queryOptions({
      input: filters.values,
      placeholderData: keepPreviousData,
    }),
  );
  const tab = useTab([...OPEN_VIEWS, "closed"], "tab", useLanding(counts, !isFetching));
  const toolbar = (
    <>
      <SourceFilter {...filters.bind("source")} />
      <SelectFilter label="Kind" options={KINDS} {...filters.bind("kind")} />
      <SelectFilter label="Owner" options={owners} {...filters.bind("owner")} />
    </>
  );
  return (
    <>
      <PageHeader
        title="Exceptions"
        description="What needs a person, grouped by cause. Each has an owner and a due time."
      />
      <Tabs {...tab} label="Views" labels={VIEW_LABELS} counts={counts}>
        {tab.value === "closed" ? (
          <Closed filters={filters} toolbar={toolbar} />
        ) : counts || isFetchedAfterMount ? (
          <Groups view={tab.value} openCount={counts?.open ?? 0} filters={filters} toolbar={toolbar} />
        ) : (
          <Loading />
        )}
      </Tabs>
    </>
  );
}

function Groups({ view, openCount, filters, toolbar }: ListProps & { view: OpenView; openCount: number }) {
  const { can } = useMe();
  const { owner } = filters.values;
  const list = useList(api.exceptionGroups.list, { view, ...filters.values });
  const narrowing = new URLSearchParams({ view, ...(owner && { owner }) }).toString();

  function actions({ ids, rows, clear }: Selection<Group>) {
    const selection = { groups: ids, view, owner, asOf: new Date(Math.min(...rows.map((row) => row.asOf.getTime()))) };
    const count = rows.reduce((sum, row) => sum + row.count, 0);
    return (
      <>
        {rows.every((row) => isReplayable(row.kind)) && <BulkReplayDialog choice={{ exceptions: selection }} />}
        <TriageActions
          kinds={rows.map((row) => row.kind)}
          target={{ selection, count }}
          snoozed={view === "snoozed"}
          onDone={clear}
        />
      </>
    );
  }

  return (
    <DataList
      label="Exceptions by cause"
      list={list}
      filters={filters}
      toolbar={toolbar}
      columns={GROUP_COLUMNS}
      href={(row) =>
        row.count === 1 && row.first ? `/exceptions/${row.first.id}` : `/exceptions/groups/${row.id}?${narrowing}`
      }
      bulkActions={can("triage") ? actions : undefined}
      empty={
        <AllClear title={ALL_CLEAR[view]} checkedAt={list.dataUpdatedAt}>
          {view === "mine" && openCount > 0 && (
            <ButtonLink href="/exceptions?tab=open" className="my-2">
              See the {plural(openCount, "exception")} that others have
            </ButtonLink>
          )}
        </AllClear>
      }
    />
  );
}

function Closed({ filters, toolbar }: ListProps) {
  const own = useFilters({ mode: filter.oneOf(MODES), from: filter.instant, to: filter.instant });
  const list = useList(api.exceptions.list, { status: "closed", ...filters.values, ...own.values });
  return (
    <DataList
      label="Closed exceptions"
      list={list}
      filters={{
        active: filters.active || own.active,
        clear: () => [filters, own].forEach(({ clear }) => clear()),
      }}
      toolbar={
        <>
          {toolbar}
          <SelectFilter label="Mode" options={MODES} {...own.bind("mode")} />
          <RangeFilter value={own.values} onChange={own.set} />
        </>
      }
      columns={CLOSED_COLUMNS}
      href={(row) => `/exceptions/${row.id}`}
      empty={<NothingYet title="Nothing has been closed yet" />}
    />
  );
}
