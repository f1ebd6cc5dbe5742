"use client";

import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { LIVE_MS } from "@/components/api/query-client";
import { EndpointActions } from "@/components/outbox/endpoint-actions";
import { ACK_LABELS } from "@/components/outbox/endpoint-fields";
import { EndpointTest } from "@/components/outbox/endpoint-test";
import { EndpointHealth, EndpointStatus } from "@/components/outbox/health";
import { MessageList } from "@/components/outbox/message-list";
import { OutboxPaused } from "@/components/outbox/outbox-paused";
import { RecoverDialog } from "@/components/outbox/recover-dialog";
import type { Endpoint } from "@/components/outbox/types";
import { ModeBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Id } from "@/components/ui/copy";
import { NothingYet } from "@/components/ui/empty";
import { Facts } from "@/components/ui/facts";
import { PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Time } from "@/components/ui/time";

function Trouble({ endpoint: { paused, health } }: { endpoint: Endpoint }) {
  if (paused)
    return (
      <Banner tone="warning" title="Paused">
        Its messages wait, and leave in order when it is resumed.
      </Banner>
    );
  if (!health.failingSince) return null;
  return (
    <Banner
      tone={health.probed ? "danger" : "warning"}
      title={
        <>
          Nothing acknowledged since <Time value={health.failingSince} format="minute" />
        </>
      }
    >
      Last failure: {health.lastFailure}
      {health.probed && " It gets one request every few seconds; once it acknowledges, its backlog leaves."}
    </Banner>
  );
}

function EndpointDetail({ endpoint }: { endpoint: Endpoint }) {
  const { can } = useMe();
  return (
    <>
      <PageHeader
        title={endpoint.name}
        back={{ href: "/endpoints", label: "Endpoints" }}
        description={<span className="font-mono text-xs wrap-anywhere">{endpoint.url}</span>}
        badges={
          <>
            <EndpointStatus endpoint={endpoint} />
            <ModeBadge mode={endpoint.mode} />
          </>
        }
        actions={
          <>
            {can("triage") && <RecoverDialog endpointId={endpoint.id} />}
            {can("admin") && <EndpointActions endpoint={endpoint} />}
          </>
        }
      />
      <OutboxPaused />
      <Trouble endpoint={endpoint} />
      <EndpointHealth endpoint={endpoint} />
      {can("triage") && <EndpointTest endpoint={endpoint} />}
      <Section title="Settings" card>
        <Facts
          facts={{
            Sources: endpoint.sources.join(", ") || "All",
            Types: `${endpoint.types.join(", ") || "All"}${endpoint.originals ? ", and the providers’ original notifications" : ""}`,
            "Acknowledges with": ACK_LABELS[endpoint.ack],
            Order: endpoint.strictOrder ? "Strict first in, first out" : "Kept for each payment, invoice and wallet",
            Owner: endpoint.owner.name,
            "Old secret signs until": endpoint.previousSecretUntil ? (
              <Time value={endpoint.previousSecretUntil} format="minute" />
            ) : undefined,
            Id: <Id value={endpoint.id} />,
          }}
        />
      </Section>
      <Section title="Messages">
        <MessageList
          embedded
          input={{ endpoint: endpoint.id }}
          empty={<NothingYet title="No messages yet">The next change that it subscribes to appears here.</NothingYet>}
        />
      </Section>
    </>
  );
}

export default function EndpointPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(api.endpoints.get.queryOptions({ input: { id }, refetchInterval: LIVE_MS }));
  return <QueryBoundary query={query}>{(endpoint) => <EndpointDetail endpoint={endpoint} />}</QueryBoundary>;
}
