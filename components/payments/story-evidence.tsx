"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { api, type Outputs } from "@/components/api/client";
import { notificationHref } from "@/components/inbox/columns";
import { NotificationTimeline } from "@/components/inbox/notification-timeline";
import { useNotification } from "@/components/inbox/use-notification";
import { MessageTimeline } from "@/components/outbox/message-timeline";
import { StatusBadge } from "@/components/ui/badge";
import { LedgerEffect } from "@/components/ui/ledger-effect";
import { QueryBoundary } from "@/components/ui/query-boundary";

export type StoryLine = Outputs["payments"]["story"]["lines"][number];

function Exhibit({
  href,
  title,
  state,
  children,
}: {
  href: string;
  title: string;
  state: string;
  children: ReactNode;
}) {
  return (
    <div className="flex flex-col gap-3 rounded-lg border p-3">
      <div className="flex flex-wrap items-center gap-2">
        <Link href={href} className="link wrap-anywhere">
          {title}
        </Link>
        <StatusBadge status={state} />
      </div>
      {children}
    </div>
  );
}

function NotificationExhibit({ id }: { id: string }) {
  const query = useNotification(id);
  return (
    <QueryBoundary query={query}>
      {(notification) => (
        <Exhibit href={notificationHref({ id })} title={notification.type} state={notification.state}>
          <NotificationTimeline notification={notification} />
        </Exhibit>
      )}
    </QueryBoundary>
  );
}

function MessageExhibit({ id }: { id: string }) {
  const query = useQuery(api.messages.get.queryOptions({ input: { id } }));
  return (
    <QueryBoundary query={query}>
      {(message) => (
        <Exhibit href={`/messages/${id}`} title={message.type} state={message.state}>
          <MessageTimeline message={message} />
        </Exhibit>
      )}
    </QueryBoundary>
  );
}

export const hasEvidence = ({ notificationIds = [], transfers = [], messageId }: StoryLine): boolean =>
  notificationIds.length + transfers.length > 0 || messageId !== undefined;

/** What a line of the story rests on. It is read only when the line is opened. */
export function StoryEvidence({ line: { notificationIds = [], transfers = [], messageId } }: { line: StoryLine }) {
  return (
    <div className="mt-2 flex flex-col gap-2.5 wrap-normal text-ink">
      {transfers.length > 0 && <LedgerEffect transfers={transfers} />}
      {notificationIds.map((id) => (
        <NotificationExhibit key={id} id={id} />
      ))}
      {messageId && <MessageExhibit id={messageId} />}
    </div>
  );
}
