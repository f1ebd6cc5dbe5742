"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useSourceName } from "@/components/lookups/source-name";
import { ModeBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Id } from "@/components/ui/copy";
import { NothingYet } from "@/components/ui/empty";
import { Facts } from "@/components/ui/facts";
import { PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Time } from "@/components/ui/time";
import { BackfillDialog } from "./backfill-dialog";
import { Backfills } from "./backfills";
import { EndpointActions } from "./endpoint-actions";
import { EndpointTest } from "./endpoint-test";
import { ackLabel, FORMAT_LABELS } from "./endpoint-values";
import { EndpointHealth, EndpointStatus, EndpointTrouble } from "./health";
import { MessageList } from "./message-list";
import { PaymentsNotTold } from "./not-told";
import { OutboxPaused } from "./outbox-paused";
import { RecoverDialog } from "./recover-dialog";
import type { Endpoint } from "./types";

const BACK = { href: "/endpoints", label: "Endpoints" };
const ORDERS = { quittance: "Kept for each payment, invoice and wallet", provider: "Kept for each payment" };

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
            {can("admin") && <BackfillDialog endpoint={endpoint} />}
            {can("admin") && <EndpointActions endpoint={endpoint} />}
          </>
        }
      />
      <OutboxPaused />
      {endpoint.listener && (
        <Banner>quittance listen fetches this endpoint’s messages. It is removed when that command ends.</Banner>
      )}
      <EndpointTrouble endpoint={endpoint} />
      <EndpointHealth endpoint={endpoint} />
      {endpoint.format === "provider" && <PaymentsNotTold endpointId={endpoint.id} />}
      <Backfills endpointId={endpoint.id} />
      {can("triage") && endpoint.testable && <EndpointTest endpoint={endpoint} />}
      <Section title="Settings" card>
        <Facts
          facts={{
            Format: FORMAT_LABELS[endpoint.format],
            Sources: endpoint.sources.map(sourceName).join(", ") || "All",
            Types: `${endpoint.types.join(", ") || "All"}${endpoint.originals ? ", and the providers’ original notifications" : ""}`,
            "Acknowledges with": ackLabel(endpoint.format, endpoint.ack),
            "Signs with": endpoint.borrowsSecret ? "The source’s secret" : "Its own secret",
            Headers: endpoint.headerNames.join(", ") || undefined,
            "Requests at once": endpoint.strictOrder ? undefined : `Up to ${endpoint.maxInFlight}`,
            "Rate limit": endpoint.rateLimit ? `${endpoint.rateLimit} a second` : undefined,
            Order: endpoint.strictOrder ? "Strict first in, first out" : ORDERS[endpoint.format],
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
