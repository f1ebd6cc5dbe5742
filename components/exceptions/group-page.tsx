"use client";

import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import { api, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { WaitingProposals } from "@/components/approvals/waiting-proposals";
import { useSourceName } from "@/components/lookups/source-name";
import { BulkReplayDialog } from "@/components/replays/bulk-replay-dialog";
import { Amounts } from "@/components/ui/amount";
import { ModeBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { AllClear, NothingYet } from "@/components/ui/empty";
import { formatCount } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, useFilters } from "@/components/ui/list/filters";
import type { Selection } from "@/components/ui/list/selection";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Stat, Stats } from "@/components/ui/stat";
import { Tabs, useTab } from "@/components/ui/tabs";
import { Time } from "@/components/ui/time";
import { ADVICE } from "./advice";
import { CLOSED_COLUMNS, Due, memberColumns, SeverityBadge, type Exception } from "./columns";
import { GroupMendDialogs } from "./group-mend-dialogs";
import { TriageActions } from "./triage-dialogs";
import { bulkPageOf, isReplayable, OPEN_VIEWS, VIEW_LABELS } from "./views";

const useNarrowing = () => useFilters({ view: filter.oneOf(OPEN_VIEWS), owner: filter.text });

export function GroupPage() {
  const { id } = useParams<{ id: string }>();
  const narrowing = useNarrowing();
  const query = useQuery(api.exceptionGroups.get.queryOptions({ input: { id, ...narrowing.values } }));
  return <QueryBoundary query={query}>{(group) => <Group group={group} narrowing={narrowing} />}</QueryBoundary>;
}

function Group({
  group,
  narrowing,
}: {
  group: Outputs["exceptionGroups"]["get"];
  narrowing: ReturnType<typeof useNarrowing>;
}) {
  const { id, open, kind, asOf } = group;
  const { view } = narrowing.values;
  const { can } = useMe();
  const mayTriage = can("triage");
  const tab = useTab(["open", "closed"]);
  const isOpen = tab.value === "open";
  const list = useList(api.exceptions.list, { group: id, status: tab.value, ...(isOpen && narrowing.values) });
  const nameOf = useSourceName();
  const bulkPage = bulkPageOf(group);
  const whole = { groups: [id], ...narrowing.values, asOf };

  const actions = (selection: typeof whole | { ids: string[] }, count: number, onDone?: () => void) => (
    <>
      {isReplayable(kind) && <BulkReplayDialog choice={{ exceptions: selection }} />}
      {can("finance") && <GroupMendDialogs group={group} selection={selection} onDone={onDone} />}
      <TriageActions kinds={[kind]} target={{ selection, count }} snoozed={view === "snoozed"} onDone={onDone} />
    </>
  );
  const onSelected = ({ ids, clear }: Selection<Exception>) => actions({ ids }, ids.length, clear);

  return (
    <>
      <PageHeader
        title={group.title}
        description={group.fault}
        back={{ href: view ? `/exceptions?tab=${view}` : "/exceptions", label: "Exceptions" }}
        badges={
          <>
            {open && <SeverityBadge severity={open.severity} />}
            {group.mode && <ModeBadge mode={group.mode} />}
          </>
        }
        actions={open && mayTriage && actions(whole, open.count)}
      />
      {open && (
        <>
          <WaitingProposals link={`/exceptions/groups/${id}`} />
          <Banner
            title="What to do"
            action={bulkPage && <ButtonLink href={bulkPage.href}>{bulkPage.label}</ButtonLink>}
          >
            {ADVICE[kind]}
          </Banner>
          <Stats>
            <Stat
              label={view && view !== "open" ? VIEW_LABELS[view] : "Open"}
              value={formatCount(open.count)}
              hint={group.source && `From ${nameOf(group.source)}`}
            />
            <Stat label="At risk" value={<Amounts amounts={open.amounts} />} />
            <Stat
              label="Due"
              value={<Due at={open.dueAt} />}
              hint={open.overdue > 0 && `${formatCount(open.overdue)} overdue`}
            />
            <Stat
              label="First raised"
              value={<Time value={open.firstAt} />}
              hint={
                <>
                  The latest <Time value={open.lastAt} />
                </>
              }
            />
            <Stat
              label="Owner"
              value={<span className="text-base wrap-anywhere">{open.owners.map(({ name }) => name).join(", ")}</span>}
            />
          </Stats>
        </>
      )}
      <Tabs {...tab} label="Exceptions in this group">
        <DataList
          label="Exceptions"
          list={list}
          columns={isOpen ? memberColumns(group.fault) : CLOSED_COLUMNS}
          href={(row) => `/exceptions/${row.id}`}
          toolbar={
            isOpen && narrowing.active ? (
              <Button variant="ghost" onClick={narrowing.clear}>
                Show the whole group
              </Button>
            ) : undefined
          }
          bulkActions={isOpen && mayTriage ? onSelected : undefined}
          empty={isOpen ? <AllClear title="None of these is open" /> : <NothingYet title="None has been closed yet" />}
        />
      </Tabs>
    </>
  );
}
