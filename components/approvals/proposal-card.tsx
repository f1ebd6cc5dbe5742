"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { FileLink, Prose } from "@/components/evidence/evidence";
import { StatusBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Facts } from "@/components/ui/facts";
import { TextArea } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { Time } from "@/components/ui/time";
import { ProposedEffect } from "./proposed-effect";

export type Proposal = Outputs["approvals"]["get"];

export function ProposalBadge({ status }: Pick<Proposal, "status">) {
  if (status === "pending") return <StatusBadge status={status} label="Needs approval" />;
  return <StatusBadge status={status} tone={status === "unreviewed" ? "warning" : undefined} />;
}

export function ProposalCard({ proposal, linked = true }: { proposal: Proposal; linked?: boolean }) {
  const me = useMe();
  const { id, summary, link, exceptionId, evidence, file, decidedBy, decidedBecause, status } = proposal;
  const own = proposal.proposedBy.id === me.id;
  const href = exceptionId ? `/exceptions/${exceptionId}` : link;
  return (
    <article aria-label={summary} className="card flex flex-col gap-4 p-4">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Link
          href={`/approvals/${id}`}
          prefetch={false}
          className="min-w-0 text-base font-medium wrap-anywhere hover:underline"
        >
          {summary}
        </Link>
        <ProposalBadge status={status} />
      </div>
      <Facts
        facts={{
          "Proposed by": (
            <>
              {proposal.proposedBy.name}, <Time value={proposal.proposedAt} />
            </>
          ),
          Reason: <Prose text={proposal.reason} />,
          Evidence: evidence ? <Prose text={evidence} /> : undefined,
          File: file ? <FileLink file={file} /> : undefined,
          About:
            linked && href ? (
              <Link href={href} className="link">
                {exceptionId ? "The exception" : "The record"}
              </Link>
            ) : undefined,
          "Decided by": decidedBy ? (
            <>
              {decidedBy.name}, <Time value={proposal.decidedAt} />
            </>
          ) : undefined,
          Because: decidedBecause ? <Prose text={decidedBecause} /> : undefined,
          "Replaced by": proposal.replacedBy ? (
            <Link href={`/approvals/${proposal.replacedBy}`} className="link">
              The newer proposal
            </Link>
          ) : undefined,
        }}
      />
      {proposal.details.length > 0 && (
        <dl className="flex flex-col gap-2 rounded-lg bg-canvas p-3">
          {proposal.details.map(({ label, value }, index) => (
            <div key={index}>
              <dt className="text-xs text-muted wrap-anywhere">{label}</dt>
              <dd className="whitespace-pre-wrap wrap-anywhere">{value}</dd>
            </div>
          ))}
        </dl>
      )}
      <ProposedEffect effect={proposal.effect} />
      {status === "pending" && me.can("finance") && (
        <div className="flex flex-wrap items-center gap-2">
          {!own && (
            <Dialog title="Approve" description={summary} trigger={<Button variant="primary">Approve</Button>}>
              <ApprovalForm id={id} />
            </Dialog>
          )}
          <ActionDialog
            title={own ? "Withdraw" : "Decline"}
            description={summary}
            trigger={<Button>{own ? "Withdraw" : "Decline"}</Button>}
            submitLabel={own ? "Withdraw" : "Decline"}
            success={own ? "Withdrawn" : "Declined"}
            onSubmit={(form) => client.approvals.decline({ id, reason: form.text("reason") })}
          />
          {own && <span className="text-muted">A second person must approve your proposal.</span>}
        </div>
      )}
    </article>
  );
}

/** Shows what a proposal would book now, and sends that preview's digest so that only what was seen is approved. */
function ApprovalForm({ id }: { id: string }) {
  const { data, error } = useQuery(
    api.approvals.preview.queryOptions({ input: { id }, gcTime: 0, retry: false, refetchOnWindowFocus: false }),
  );
  return (
    <Form
      submitLabel="Approve and post"
      success="Approved"
      disabled={!data}
      onSubmit={(form) => client.approvals.approve({ id, digest: data?.digest, reason: form.optional("reason") })}
    >
      {!data && error && (
        <Banner tone="danger" role="alert" title="It can no longer be carried out">
          {error.message}
        </Banner>
      )}
      {data?.changed && (
        <Banner tone="warning">The books have changed since it was proposed. This is its effect now.</Banner>
      )}
      <TextArea name="reason" label="Note" hint="Optional." rows={2} autoFocus />
      {data && <ProposedEffect effect={data.effect} />}
    </Form>
  );
}
