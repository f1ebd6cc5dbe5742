"use client";

import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ProposalCard } from "@/components/approvals/proposal-card";
import { RecordDecisions } from "@/components/decisions/record-decisions";
import { Prose } from "@/components/evidence/evidence";
import { ReplayDialog } from "@/components/inbox/replay-dialog";
import { ModeBadge, StatusBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { DetailLayout, PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { EXCEPTION_KINDS, isFinanceToClose } from "@/lib/registers/exceptions/kinds";
import { ADVICE } from "./advice";
import { ResolutionBadge, type Exception } from "./columns";
import { ExceptionFacts } from "./exception-facts";
import { History } from "./history";
import { MendDialogs } from "./mend-dialogs";
import { StoredNotification } from "./stored-notification";
import { TriageActions } from "./triage-dialogs";
import { isCorrectable, isReplayable } from "./views";

export function ExceptionPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(api.exceptions.get.queryOptions({ input: { id } }));
  return <QueryBoundary query={query}>{(exception) => <ExceptionDetail exception={exception} />}</QueryBoundary>;
}

function ExceptionDetail({ exception }: { exception: Outputs["exceptions"]["get"] }) {
  const { id, kind, status, mode, snoozedUntil, notificationId } = exception;
  const { can } = useMe();
  const proposals = useQuery(api.approvals.list.queryOptions({ input: { exception: id } })).data?.data ?? [];
  const waiting = proposals.some((proposal) => proposal.status === "pending");
  return (
    <>
      <PageHeader
        title={exception.title}
        description={<p className="text-ink wrap-anywhere">{exception.cause}</p>}
        back={{ href: "/exceptions", label: "Exceptions" }}
        badges={
          <>
            <ResolutionBadge resolution={exception.resolution} />
            {exception.overdue && <StatusBadge status="overdue" />}
            {snoozedUntil && <StatusBadge status="snoozed" />}
            {mode && <ModeBadge mode={mode} />}
          </>
        }
        actions={
          status === "open" &&
          can("triage") && (
            <TriageActions
              kinds={[kind]}
              target={{ selection: { ids: [id] }, count: 1, amount: exception.amount ?? undefined }}
              snoozed={snoozedUntil !== null}
            />
          )
        }
      />
      <DetailLayout aside={<ExceptionFacts exception={exception} />}>
        {status === "closed" ? <Closure exception={exception} /> : !waiting && <NextStep exception={exception} />}
        <RecordDecisions exception={id} />
        {proposals.length > 0 && (
          <Section title="Proposals">
            {proposals.map((proposal) => (
              <ProposalCard key={proposal.id} proposal={proposal} linked={false} />
            ))}
          </Section>
        )}
        <History id={id} history={exception.history} />
        {notificationId && isCorrectable(kind) && can("read_bodies") && <StoredNotification id={notificationId} />}
      </DetailLayout>
    </>
  );
}

function NextStep({ exception }: { exception: Outputs["exceptions"]["get"] }) {
  const { kind, notificationId, link } = exception;
  const { can } = useMe();
  return (
    <Section title="What to do" card>
      <p>{ADVICE[kind]}</p>
      <div className="flex flex-wrap gap-2 empty:hidden">
        {link && (
          <ButtonLink variant="primary" href={link}>
            {kind === "paid_twice" ? "Open the first payment" : "Open the record"}
          </ButtonLink>
        )}
        {can("triage") && notificationId && isReplayable(kind) && (
          <ReplayDialog
            id={notificationId}
            trigger={
              <Button variant="primary" shortcut="r">
                Replay
              </Button>
            }
          />
        )}
        {can("finance") && <MendDialogs exception={exception} />}
      </div>
      {can("triage") && !can("finance") && EXCEPTION_KINDS[kind].aboutMoney && (
        <p className="text-muted">
          {isFinanceToClose(kind) ? "Closing this" : "Changing the books"} needs the finance role. You can assign it to
          someone who has it.
        </p>
      )}
    </Section>
  );
}

function Closure({ exception: { id, resolution, closedBecause } }: { exception: Exception }) {
  const { can } = useMe();
  const next = useQuery(api.exceptions.list.queryOptions({ input: { view: "mine", limit: 1 } })).data?.data.find(
    (other) => other.id !== id,
  );
  const undoable = resolution === "dismissed" || resolution === "accepted" || resolution === "resolved";
  return (
    <Banner
      tone="success"
      role="status"
      title="This exception is closed"
      action={
        <>
          {undoable && can("triage") && (
            <ActionDialog
              title="Reopen"
              trigger={<Button>Reopen</Button>}
              submitLabel="Reopen"
              success="Reopened"
              onSubmit={(form) => client.exceptions.reopen({ id, reason: form.text("reason") })}
            />
          )}
          {next && (
            <ButtonLink variant="primary" href={`/exceptions/${next.id}`}>
              Your next one
            </ButtonLink>
          )}
        </>
      }
    >
      <Prose text={closedBecause ?? ""} />
    </Banner>
  );
}
