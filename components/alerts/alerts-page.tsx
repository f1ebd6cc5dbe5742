"use client";

import { useQuery } from "@tanstack/react-query";
import { api, restUrl } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useOrigin } from "@/components/serving/served";
import { CopyBlock } from "@/components/ui/copy";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Channels } from "./channels";
import { SourceLimits, WorkerLimits } from "./silence-limits";

export function AlertsPage() {
  const seesChannels = useMe().can("read_admin");
  const origin = useOrigin();
  const limits = useQuery(api.alerts.limits.queryOptions());
  return (
    <div className="flex max-w-4xl flex-col gap-7">
      <Section
        title="Channels"
        description="Owners hear when an exception becomes theirs, is urgent or is overdue, and again when it is clear. Overdue work also reaches the admins."
      >
        {seesChannels ? <Channels /> : <p>Only an admin can set up channels.</p>}
      </Section>
      <QueryBoundary query={limits}>
        {(data) => (
          <>
            <Section title="Worker and backlog" description="Past these limits, an urgent exception is raised." card>
              <WorkerLimits {...data} />
            </Section>
            <Section
              title="Quiet sources"
              description="Unless you set a limit, a live source is quiet after twice its longest pause of the last four weeks."
            >
              <SourceLimits {...data} />
            </Section>
            <Section
              title="Outside monitor"
              description="If the whole machine stops, Quittance cannot tell you. Have an uptime monitor ask this address: it needs no key, and answers 503 while no worker runs or the inbox is behind."
            >
              <CopyBlock value={origin + restUrl("/monitor")} label="the monitor's address" />
            </Section>
          </>
        )}
      </QueryBoundary>
    </div>
  );
}
