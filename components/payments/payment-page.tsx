"use client";

import { useQuery } from "@tanstack/react-query";
import { api, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { WaitingProposals } from "@/components/approvals/waiting-proposals";
import { RecordDecisions } from "@/components/decisions/record-decisions";
import { NOTIFICATION_COLUMNS, notificationHref } from "@/components/inbox/columns";
import { OpenExceptions } from "@/components/inbox/open-exceptions";
import { SourceLink } from "@/components/lookups/source-name";
import { CreditDialog } from "@/components/matching/credit-dialog";
import { MatchDialog } from "@/components/matching/match-dialog";
import { PaymentMessages } from "@/components/outbox/payment-messages";
import { Amount, Amounts } from "@/components/ui/amount";
import { ModeBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { ButtonLink } from "@/components/ui/button";
import { Id } from "@/components/ui/copy";
import { Facts } from "@/components/ui/facts";
import { formatAmount } from "@/components/ui/format";
import { LedgerEffect } from "@/components/ui/ledger-effect";
import { DataList } from "@/components/ui/list/data-list";
import { DetailLayout, PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Stat, Stats } from "@/components/ui/stat";
import { Time } from "@/components/ui/time";
import { PaymentStatusBadge } from "./payment-status";

type Payment = Outputs["payments"]["get"];

export function PaymentPage({ id }: { id: string }) {
  const query = useQuery(api.payments.get.queryOptions({ input: { id } }));
  const canPlace = useMe().can("finance");
  const shown = query.data?.mergedInto ? undefined : query.data;
  return (
    <>
      <PageHeader
        title={shown?.currency ? formatAmount(shown.amount, shown.currency) : "Payment"}
        back={{ href: "/payments", label: "Payments" }}
        description={shown?.reference && `Reference ${shown.reference}`}
        actions={
          canPlace &&
          shown?.status === "paid" && (
            <>
              <MatchDialog paymentId={id} />
              <CreditDialog paymentId={id} />
            </>
          )
        }
        badges={
          shown && (
            <>
              <PaymentStatusBadge status={shown.status} />
              <ModeBadge mode={shown.mode} />
            </>
          )
        }
      />
      <QueryBoundary query={query}>
        {(payment) =>
          payment.mergedInto ? (
            <Banner action={<ButtonLink href={`/payments/${payment.mergedInto}`}>Open that payment</ButtonLink>}>
              {payment.externalId} turned out to be a part of another payment.
            </Banner>
          ) : (
            <PaymentBody payment={payment} />
          )
        }
      </QueryBoundary>
    </>
  );
}

function PaymentBody({ payment }: { payment: Payment }) {
  const { currency } = payment;
  return (
    <>
      <WaitingProposals link={`/payments/${payment.id}`} />
      <OpenExceptions exceptions={payment.openExceptions} />
      <Stats>
        <Stat label="Received" value={<Amount value={payment.received} currency={currency} />} />
        <Stat label="Refunded" value={<Amount value={payment.refunded} currency={currency} />} />
        <Stat label="Disputed" value={<Amount value={payment.disputed} currency={currency} />} />
        <Stat label="Fees" value={<Amounts amounts={payment.fees} />} />
      </Stats>
      <DetailLayout
        aside={
          <>
            <Details payment={payment} />
            <PaymentMessages paymentId={payment.id} />
          </>
        }
      >
        <RecordDecisions payment={payment.id} />
        <Section title="Notifications">
          <PaymentNotifications id={payment.id} />
        </Section>
        <Section title="Ledger entries">
          <LedgerEffect transfers={payment.transfers} empty="No money has moved." />
        </Section>
      </DetailLayout>
    </>
  );
}

function PaymentNotifications({ id }: { id: string }) {
  const list = useList(api.notifications.list, { payment: id });
  const { type, state, received } = NOTIFICATION_COLUMNS;
  return (
    <DataList
      embedded
      label="Notifications"
      list={list}
      columns={[type, state, received]}
      href={notificationHref}
      empty="None."
    />
  );
}

function Details({ payment }: { payment: Payment }) {
  const { source, currency, allocations, invoiceId, walletId, allocatedTo } = payment;
  const shares = allocations.map(({ kind, id, reference, amount }) => (
    <div key={id} className="flex flex-wrap items-center gap-x-2">
      <Amount value={amount} currency={currency} /> to {kind} <Id value={reference} href={`/${kind}s/${id}`} />
    </div>
  ));
  const meantFor = walletId ? `/wallets/${walletId}` : invoiceId && `/invoices/${invoiceId}`;
  return (
    <Section title="Details" card>
      <Facts
        facts={{
          Source: <SourceLink slug={source} />,
          Reference: <Id value={payment.reference} />,
          Customer: payment.email ?? undefined,
          "Given to": shares.length > 0 && shares,
          "Meant for": shares.length === 0 && meantFor !== null && <Id value={allocatedTo} href={meantFor} />,
          Created: <Time value={payment.createdAt} format="exact" />,
          Paid: <Time value={payment.paidAt} format="exact" />,
          "Provider's id": <Id value={payment.externalId} />,
          Id: <Id value={payment.id} />,
        }}
      />
    </Section>
  );
}
