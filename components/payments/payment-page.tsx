"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { WaitingProposals } from "@/components/approvals/waiting-proposals";
import { RecordDecisions } from "@/components/decisions/record-decisions";
import { NOTIFICATION_COLUMNS, notificationHref } from "@/components/inbox/columns";
import { OpenExceptions } from "@/components/inbox/open-exceptions";
import { CreditDialog } from "@/components/matching/credit-dialog";
import { MatchDialog } from "@/components/matching/match-dialog";
import { ModeBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { ButtonLink } from "@/components/ui/button";
import { formatAmount } from "@/components/ui/format";
import { LedgerEffect } from "@/components/ui/ledger-effect";
import { DataList } from "@/components/ui/list/data-list";
import { DetailLayout, PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { AskButton } from "./ask-provider";
import { CustomerFacts, MoneyFacts, PaymentFacts, type Payment } from "./payment-facts";
import { PaymentNotes } from "./payment-notes";
import { PaymentStatusBadge } from "./payment-status";
import { PaymentStory } from "./payment-story";
import { RaiseDialog } from "./raise-dialog";

export function PaymentPage({ id }: { id: string }) {
  const query = useQuery(api.payments.get.queryOptions({ input: { id } }));
  const { can } = useMe();
  const shown = query.data?.mergedInto ? undefined : query.data;
  return (
    <>
      <PageHeader
        title={shown?.currency ? formatAmount(shown.amount, shown.currency) : "Payment"}
        back={{ href: "/payments", label: "Payments" }}
        description={shown?.reference && `Reference ${shown.reference}`}
        actions={
          shown && (
            <>
              {can("triage") && shown.canAsk && <AskButton payment={shown} />}
              {can("triage") && <RaiseDialog payment={shown} />}
              {can("finance") && shown.status === "paid" && (
                <>
                  <MatchDialog paymentId={id} />
                  <CreditDialog paymentId={id} />
                </>
              )}
            </>
          )
        }
        badges={
          shown && (
            <>
              <PaymentStatusBadge status={shown.standing} />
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
  return (
    <>
      <WaitingProposals link={`/payments/${payment.id}`} />
      <OpenExceptions exceptions={payment.openExceptions} />
      <DetailLayout
        aside={
          <>
            <CustomerFacts payment={payment} />
            <MoneyFacts payment={payment} />
            <PaymentFacts payment={payment} />
            <PaymentNotes paymentId={payment.id} />
          </>
        }
      >
        <PaymentStory paymentId={payment.id} />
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
