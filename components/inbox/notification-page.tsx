"use client";

import { Maximize2, RotateCcw } from "lucide-react";
import { useMe } from "@/components/api/me";
import { SourceLink } from "@/components/lookups/source-name";
import { Amount } from "@/components/ui/amount";
import { ModeBadge, StatusBadge } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Id } from "@/components/ui/copy";
import { SidePanel } from "@/components/ui/dialog";
import { Facts } from "@/components/ui/facts";
import { LedgerEffect } from "@/components/ui/ledger-effect";
import { DetailLayout, PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Time } from "@/components/ui/time";
import { notificationHref } from "./columns";
import { NotificationContent } from "./notification-content";
import { NotificationTimeline } from "./notification-timeline";
import { OpenExceptions } from "./open-exceptions";
import { OutcomeBanner } from "./outcome-banner";
import { ReplayDialog } from "./replay-dialog";
import { useNotification, type Notification } from "./use-notification";

export function NotificationPage({ id }: { id: string }) {
  const query = useNotification(id);
  return (
    <>
      <PageHeader
        title={query.data?.type ?? "Notification"}
        back={{ href: "/inbox", label: "Inbox" }}
        badges={query.data && <Badges notification={query.data} />}
        actions={query.data && <ReplayButton id={id} />}
      />
      <QueryBoundary query={query}>
        {(notification) => (
          <DetailLayout aside={<Details notification={notification} />}>
            <Story notification={notification} />
            <Content notification={notification} />
          </DetailLayout>
        )}
      </QueryBoundary>
    </>
  );
}

export function NotificationPanel({ id, onClose }: { id: string; onClose: () => void }) {
  const query = useNotification(id);
  return (
    <SidePanel
      open
      title={query.data?.type ?? "Notification"}
      description={query.data && <Badges notification={query.data} />}
      onClose={onClose}
    >
      <div className="flex gap-2">
        <ReplayButton id={id} />
        <ButtonLink href={notificationHref({ id })} icon={Maximize2}>
          Open as a page
        </ButtonLink>
      </div>
      <QueryBoundary query={query}>
        {(notification) => (
          <>
            <Story notification={notification} />
            <Details notification={notification} />
            <Content notification={notification} />
          </>
        )}
      </QueryBoundary>
    </SidePanel>
  );
}

function ReplayButton({ id }: { id: string }) {
  if (!useMe().can("triage")) return null;
  return (
    <ReplayDialog
      id={id}
      trigger={
        <Button icon={RotateCcw} shortcut="r">
          Replay
        </Button>
      }
    />
  );
}

interface PartProps {
  notification: Notification;
}

function Badges({ notification }: PartProps) {
  return (
    <span className="flex gap-1.5">
      <StatusBadge status={notification.state} />
      <ModeBadge mode={notification.mode} />
    </span>
  );
}

function Story({ notification }: PartProps) {
  return (
    <>
      <div className="flex flex-col gap-2">
        <OutcomeBanner notification={notification} />
        {/* In the state "exception", the outcome's banner already shows the first open exception. */}
        <OpenExceptions exceptions={notification.openExceptions.slice(notification.state === "exception" ? 1 : 0)} />
      </div>
      <Section title="Timeline">
        <NotificationTimeline notification={notification} />
      </Section>
      <Section title="Ledger effect">
        <LedgerEffect transfers={notification.transfers} empty="This notification has moved no money." />
      </Section>
    </>
  );
}

function Details({ notification }: PartProps) {
  const { payment, source, owner } = notification;
  return (
    <Section title="Details" card>
      <Facts
        facts={{
          Owner: <span title={owner.email}>{owner.name}</span>,
          Source: <SourceLink slug={source} />,
          Payment: payment && <Id value={payment.externalId} href={`/payments/${payment.id}`} />,
          "Its amount": payment ? <Amount value={payment.amount} currency={payment.currency} /> : undefined,
          Reference: payment?.reference ?? undefined,
          Sent: <Time value={notification.sentAt} format="exact" />,
          Received: <Time value={notification.receivedAt} format="exact" />,
          Receipts: notification.receipts,
          "Provider's id": <Id value={notification.externalId} />,
          Id: <Id value={notification.id} />,
        }}
      />
    </Section>
  );
}

function Content({ notification }: PartProps) {
  if (useMe().can("read_bodies")) return <NotificationContent notification={notification} />;
  return <p className="text-muted">Bodies and headers hold personal data, so viewers do not see them.</p>;
}
