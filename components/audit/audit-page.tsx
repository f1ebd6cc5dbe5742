"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { Banner } from "@/components/ui/banner";
import { NothingYet } from "@/components/ui/empty";
import { DataList } from "@/components/ui/list/data-list";
import { filter, RangeFilter, SearchFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PhoneLine } from "@/components/ui/list/phone-line";
import { PageHeader } from "@/components/ui/page";
import { Tabs, useTab } from "@/components/ui/tabs";
import { Time } from "@/components/ui/time";
import { describeAction } from "./describe";
import { EntryPanel } from "./entry-panel";
import { EntryAmounts, FirstRecord, type AuditEntry } from "./entry-records";

export function AuditPage() {
  return (
    <>
      <PageHeader
        title="Audit log"
        description="What every person and API key did. No entry can be changed or deleted."
      />
      {useMe().can("read_finance") ? (
        <AuditList />
      ) : (
        <Banner>The audit log is open to admins, finance and auditors.</Banner>
      )}
    </>
  );
}

function AuditList() {
  const filters = useFilters({
    subject: filter.text,
    user: filter.text,
    action: filter.text,
    from: filter.instant,
    to: filter.instant,
  });
  const tab = useTab(["people", "apps", "everything"]);
  const by = tab.value === "everything" ? undefined : tab.value;
  const list = useList(api.audit.list, { ...filters.values, by });
  const people = useQuery(api.people.list.queryOptions({ input: { includeRemoved: true } })).data?.data ?? [];
  const actions = useQuery(api.audit.actions.queryOptions({ input: {} })).data?.data ?? [];
  const [opened, setOpened] = useState<AuditEntry>();
  return (
    <Tabs {...tab} label="Who acted">
      <DataList
        label="Audit log"
        list={list}
        filters={filters}
        onOpen={setOpened}
        columns={[
          {
            header: "Action",
            cell: (entry) => (
              <>
                {describeAction(entry.action)}
                <PhoneLine at={entry.at} about={entry.user?.name ?? "The server"} />
              </>
            ),
          },
          {
            header: "Who",
            hideBelow: "sm",
            cell: (entry) => (
              <>
                {entry.user?.name ?? "The server"}
                {entry.key && <span className="text-muted"> · key {entry.key.name}</span>}
              </>
            ),
          },
          { header: "Record", hideBelow: "md", cell: (entry) => <FirstRecord entry={entry} /> },
          {
            header: "Amount",
            width: 170,
            align: "right",
            hideBelow: "md",
            cell: (entry) => <EntryAmounts entry={entry} />,
          },
          { header: "Reason", hideBelow: "lg", cell: (entry) => entry.reason },
          {
            header: "When",
            width: 130,
            align: "right",
            hideBelow: "sm",
            cell: (entry) => <Time value={entry.at} format="minute" />,
          },
        ]}
        toolbar={
          <>
            <SearchFilter placeholder="A record's id or slug" {...filters.bind("subject")} />
            <SelectFilter
              label="Person"
              options={people.map(({ id, name }) => ({ value: id, label: name }))}
              {...filters.bind("user")}
            />
            <SelectFilter
              label="Action"
              options={actions.map((action) => ({ value: action, label: describeAction(action) }))}
              {...filters.bind("action")}
            />
            <RangeFilter value={filters.values} onChange={filters.set} />
          </>
        }
        empty={<NothingYet title={by === "apps" ? "No app has done anything yet" : "Nothing has been done yet"} />}
      />
      {opened && <EntryPanel entry={opened} onClose={() => setOpened(undefined)} />}
    </Tabs>
  );
}
