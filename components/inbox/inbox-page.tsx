"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { MODES } from "@/components/lookups/modes";
import { SourceFilter } from "@/components/lookups/source-filter";
import { BulkReplayDialog } from "@/components/replays/bulk-replay-dialog";
import { ButtonLink } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { DataList } from "@/components/ui/list/data-list";
import { filter, RangeFilter, SearchFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PageHeader } from "@/components/ui/page";
import { usePanel } from "@/components/ui/use-panel";
import { NOTIFICATION_COLUMNS, notificationHref } from "./columns";
import { NotificationPanel } from "./notification-page";
import { OutcomeHistogram, STATES } from "./outcome-histogram";
import { ReplayDialog } from "./replay-dialog";

export function InboxPage() {
  const canReplay = useMe().can("triage");
  const filters = useFilters({
    q: filter.text,
    source: filter.text,
    mode: filter.oneOf(MODES),
    state: filter.oneOf(STATES),
    type: filter.text,
    from: filter.instant,
    to: filter.instant,
  });
  const { q, ...counted } = filters.values;
  const list = useList(api.notifications.list, filters.values);
  const types = useQuery(api.notifications.types.queryOptions({ input: { source: counted.source } })).data?.data ?? [];
  const [openId, setOpenId] = usePanel("open");
  const [replayId, setReplayId] = useState<string>();

  return (
    <>
      <PageHeader title="Inbox" description="Every notification that a source sent, and what happened to it." />
      <DataList
        label="Notifications"
        list={list}
        filters={filters}
        columns={Object.values(NOTIFICATION_COLUMNS)}
        href={notificationHref}
        onOpen={({ id }) => void setOpenId(id)}
        rowKeys={canReplay ? { r: ({ id }) => setReplayId(id) } : undefined}
        allowAllMatching
        bulkActions={
          canReplay
            ? ({ ids, allMatching, except }) => (
                <BulkReplayDialog choice={allMatching ? { filter: filters.values, except } : { ids }} />
              )
            : undefined
        }
        toolbar={
          <>
            <SearchFilter {...filters.bind("q")} placeholder="Search ids and references" />
            <SourceFilter {...filters.bind("source")} />
            <SelectFilter label="Mode" options={MODES} {...filters.bind("mode")} />
            <SelectFilter label="State" options={STATES} {...filters.bind("state")} />
            <SelectFilter
              label="Type"
              options={types.map(({ type }) => ({ value: type, label: type }))}
              {...filters.bind("type")}
            />
            <RangeFilter value={counted} onChange={filters.set} />
          </>
        }
        // The chart's counts ignore the search text, and would disagree with the rows found.
        chart={!q && Boolean(list.data?.length) && <OutcomeHistogram filter={counted} onRange={filters.set} />}
        empty={
          <NothingYet
            title="Waiting for the first notification"
            action={
              <ButtonLink variant="primary" href="/sources">
                Go to Sources
              </ButtonLink>
            }
          >
            Give a source&apos;s URL to its provider, or send sample traffic from a test source. It shows up here as it
            arrives.
          </NothingYet>
        }
      />
      {openId && <NotificationPanel id={openId} onClose={() => void setOpenId(null)} />}
      {replayId && <ReplayDialog id={replayId} open onOpenChange={() => setReplayId(undefined)} />}
    </>
  );
}
