"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { OutboxPaused } from "@/components/outbox/outbox-paused";
import { DetailLayout, PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Checks } from "./checks";
import { FirstSteps } from "./first-steps";
import { Notifications } from "./notifications";
import { Causes, Owners } from "./open-work";
import type { Overview } from "./overview";
import { Trends } from "./trends";
import { Verdict } from "./verdict";

export function HomePage() {
  const overview = useQuery(api.home.get.queryOptions());
  return (
    <>
      <PageHeader title="Home" />
      <OutboxPaused />
      <QueryBoundary query={overview}>{(data) => <Home overview={data} />}</QueryBoundary>
    </>
  );
}

function Home({ overview }: { overview: Overview }) {
  const { started, exceptions, pendingApprovals } = overview;
  const hasWork = exceptions.owners.length + pendingApprovals > 0;
  return (
    <>
      {!started.notification && <FirstSteps {...overview} />}
      {(started.notification || hasWork) && (
        <>
          <Verdict overview={overview} />
          <DetailLayout aside={<Checks overview={overview} />}>
            {exceptions.owners.length > 0 && <Owners {...exceptions} />}
            {exceptions.causes.length > 0 && <Causes {...exceptions} />}
            <Notifications />
          </DetailLayout>
          {started.notification && <Trends />}
        </>
      )}
    </>
  );
}
