"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ModeBadge } from "@/components/ui/badge";
import { Id } from "@/components/ui/copy";
import { Facts } from "@/components/ui/facts";
import { JsonViewer } from "@/components/ui/json-viewer";
import { DetailLayout, PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Time } from "@/components/ui/time";
import { MessageOutcome } from "./message-outcome";
import { MessageBadge } from "./message-progress";
import { MessageTimeline } from "./message-timeline";
import { ReplayDialog } from "./replay-dialog";
import type { MessageDetail } from "./types";

const BACK = { href: "/messages", label: "Messages" };

/** The page of a message's subject, by the first word of its type. */
const SUBJECT_PAGES: Record<string, string> = {
  payment: "/payments/",
  invoice: "/invoices/",
  wallet: "/wallets/",
  top_up: "/wallets/",
  exception: "/exceptions/",
};

const ORIGINS = {
  received: "Received from the provider",
  fetched: "Lost, then fetched from the provider",
  composed: "Lost, then composed from an official record",
};

function subjectHref({ type, subjectId, about, notificationId }: MessageDetail) {
  if (notificationId) return subjectId === notificationId ? `/inbox/${subjectId}` : `/payments/${subjectId}`;
  if (type.startsWith("notification.")) return `/inbox?q=${encodeURIComponent(about ?? "")}`;
  const page = SUBJECT_PAGES[type.split(".")[0] ?? ""];
  return page && page + subjectId;
}

function Body({ id }: { id: string }) {
  const query = useQuery(api.messages.body.queryOptions({ input: { id } }));
  return (
    <Section title="What is sent">
      <QueryBoundary query={query}>
        {({ body, headers }) => (
          <>
            <JsonViewer text={body} label="Body" />
            {headers && <JsonViewer text={JSON.stringify(headers)} label="Headers, before signing" />}
          </>
        )}
      </QueryBoundary>
    </Section>
  );
}

function Detail({ message }: { message: MessageDetail }) {
  const { can } = useMe();
  const { id, endpoint, supersededBy, origin } = message;
  const mayReplay = can("triage") && !message.behind && !message.expired && !endpoint.removed;
  const facts = {
    Id: <Id value={id} />,
    About: <Id value={message.about ?? message.subjectId} href={subjectHref(message)} />,
    Origin: origin ? (
      <Link className="link" href={`/inbox/${message.notificationId}`}>
        {ORIGINS[origin]}
      </Link>
    ) : undefined,
    Endpoint: endpoint.removed ? (
      `${endpoint.name} (removed)`
    ) : (
      <Link className="link" href={`/endpoints/${endpoint.id}`}>
        {endpoint.name}
      </Link>
    ),
    Written: <Time value={message.createdAt} format="exact" />,
    "Replaced by": supersededBy ? (
      <Link className="link" href={`/messages/${supersededBy.id}`}>
        {supersededBy.type}
      </Link>
    ) : undefined,
    Body: message.expired && "No longer kept",
  };
  return (
    <>
      <PageHeader
        title={message.type}
        back={BACK}
        badges={
          <>
            <MessageBadge message={message} />
            <ModeBadge mode={endpoint.mode} />
          </>
        }
        actions={mayReplay && <ReplayDialog message={message} />}
      />
      <MessageOutcome message={message} />
      <DetailLayout
        aside={
          <Section title="Details" card>
            <Facts facts={facts} />
          </Section>
        }
      >
        <MessageTimeline message={message} />
        {can("read_bodies") && !message.expired && <Body id={id} />}
      </DetailLayout>
    </>
  );
}

export function MessagePage({ id }: { id: string }) {
  const query = useQuery(api.messages.get.queryOptions({ input: { id } }));
  return (
    <>
      {!query.data && <PageHeader title="Message" back={BACK} />}
      <QueryBoundary query={query}>{(message) => <Detail message={message} />}</QueryBoundary>
    </>
  );
}
