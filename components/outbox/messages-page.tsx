"use client";

import { useState } from "react";
import { useMe } from "@/components/api/me";
import { MODES } from "@/components/lookups/modes";
import { SourceFilter } from "@/components/lookups/source-filter";
import { ButtonLink } from "@/components/ui/button";
import { AllClear, NothingYet } from "@/components/ui/empty";
import { filter, RangeFilter, SearchFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PageHeader } from "@/components/ui/page";
import { Tabs, useTab } from "@/components/ui/tabs";
import { MessageList } from "./message-list";
import { OutboxPaused } from "./outbox-paused";
import { RecoverDialog } from "./recover-dialog";
import { useEndpointOptions, useOutbox } from "./use-endpoints";

const TROUBLES = ["undelivered", "retrying", "queued"] as const;

export function MessagesPage() {
  const { can } = useMe();
  const filters = useFilters({
    q: filter.text,
    endpoint: filter.text,
    source: filter.text,
    mode: filter.oneOf(MODES),
    from: filter.instant,
    to: filter.instant,
  });
  const endpoints = useEndpointOptions();
  const { data: outbox, dataUpdatedAt } = useOutbox();
  const counts = outbox && {
    undelivered: outbox.undelivered,
    retrying: outbox.retrying,
    queued: outbox.waiting - outbox.retrying,
  };
  // The page opens where the trouble is, and stays there while that clears.
  const [landing, setLanding] = useState<(typeof TROUBLES)[number]>();
  if (counts && !landing) setLanding(TROUBLES.find((state) => counts[state] > 0) ?? "undelivered");
  const tab = useTab([...TROUBLES, "delivered", "all"], "tab", landing);
  const empty =
    outbox?.endpoints === 0 || tab.value === "all" || tab.value === "delivered" ? (
      <NothingYet
        title={tab.value === "delivered" ? "Nothing delivered yet" : "No messages yet"}
        action={<ButtonLink href="/endpoints">Open Endpoints</ButtonLink>}
      >
        Once your app has an endpoint, each change to a payment, an invoice or a wallet is sent to it.
      </NothingYet>
    ) : (
      <AllClear title={`Nothing is ${tab.value}`} checkedAt={dataUpdatedAt} />
    );
  return (
    <>
      <PageHeader
        title="Messages"
        description="What your own app was sent, and what has not been delivered."
        actions={can("triage") && endpoints.length > 0 && <RecoverDialog endpointId={filters.values.endpoint} />}
      />
      <OutboxPaused />
      <Tabs {...tab} label="State" counts={filters.active ? undefined : counts}>
        <MessageList
          input={{ ...filters.values, state: tab.value === "all" ? undefined : tab.value }}
          filters={filters}
          empty={empty}
          toolbar={
            <>
              <SearchFilter {...filters.bind("q")} placeholder="Whole id or reference" />
              <SelectFilter label="Endpoint" options={endpoints} {...filters.bind("endpoint")} />
              <SourceFilter {...filters.bind("source")} />
              <SelectFilter label="Mode" options={MODES} {...filters.bind("mode")} />
              <RangeFilter value={filters.values} onChange={filters.set} />
            </>
          }
        />
      </Tabs>
    </>
  );
}
