"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useSourceName } from "@/components/lookups/source-name";
import { ModeBadge } from "@/components/ui/badge";
import { Id } from "@/components/ui/copy";
import { NothingYet } from "@/components/ui/empty";
import { Facts } from "@/components/ui/facts";
import { PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Time } from "@/components/ui/time";
import { EndpointActions } from "./endpoint-actions";
import { ACK_LABELS } from "./endpoint-fields";
import { EndpointTest } from "./endpoint-test";
import { EndpointHealth, EndpointStatus, EndpointTrouble } from "./health";
import { MessageList } from "./message-list";
import { OutboxPaused } from "./outbox-paused";
import { RecoverDialog } from "./recover-dialog";
import type { Endpoint } from "./types";

const BACK = { href: "/endpoints", label: "Endpoints" };

function EndpointDetail({ endpoint }: { endpoint: Endpoint }) {
  const { can } = useMe();
  const sourceName = useSourceName();
  return (
    <>
      <PageHeader
        title={endpoint.name}
        back={BACK}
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
      <EndpointTrouble endpoint={endpoint} />
      <EndpointHealth endpoint={endpoint} />
      {can("triage") && <EndpointTest endpoint={endpoint} />}
      <Section title="Settings" card>
        <Facts
          facts={{
            Sources: endpoint.sources.map(sourceName).join(", ") || "All",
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

export function EndpointPage({ id }: { id: string }) {
  const query = useQuery(api.endpoints.get.queryOptions({ input: { id } }));
  return (
    <>
      {!query.data && <PageHeader title="Endpoint" back={BACK} />}
      <QueryBoundary query={query}>{(endpoint) => <EndpointDetail endpoint={endpoint} />}</QueryBoundary>
    </>
  );
}
