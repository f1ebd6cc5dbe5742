"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useParams } from "next/navigation";
import { api, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { WaitingProposals } from "@/components/approvals/waiting-proposals";
import { RecordDecisions } from "@/components/decisions/record-decisions";
import { MendDialogs } from "@/components/exceptions/mend-dialogs";
import { SourceLink } from "@/components/lookups/source-name";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { Id } from "@/components/ui/copy";
import { Facts } from "@/components/ui/facts";
import { DetailLayout, PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Time } from "@/components/ui/time";
import { GAP_TITLES } from "@/lib/finance/reconciliation/titles";
import { AcceptDialog, ApplyDialog } from "./gap-dialogs";
import { GapBadge } from "./gap-list";
import { GapSides, isAboutPayment } from "./gap-sides";
import type { Gap } from "./types";

function adviceFor({ kind, origin, appliedAt, canApply, proposed }: Gap): string {
  if (appliedAt) return "The official record was applied. The gap closes by itself once the inbox has booked it.";
  if (proposed) return "A proposal to fix it waits for a second person. Withdraw or decline that to do something else.";
  if (kind === "movement_unlisted")
    return "If the provider dates it otherwise, the statement that lists it closes this. Applying takes out of the books what no record vouches for.";
  if (kind === "capture_unlisted" || kind === "refund_unlisted" || kind === "dispute_unlisted")
    return "The statement that lists it closes this, even one of a later period. If none does, ask the provider, then post an adjustment or accept it.";
  if (kind === "row_unplaced")
    return "Open the reconciliation and map the file again, or upload a corrected one. Otherwise post an adjustment or accept it.";
  if (kind === "total_differs")
    return "Export the statement again, and discard this one. If the total counts something else, accept it.";
  if (canApply && origin === "file")
    return "Applying the row corrects the books. It comes from an uploaded file, so it needs the finance role.";
  if (canApply) return "Applying the provider's record corrects the books.";
  if (kind === "listed_twice")
    return "If the provider really paid twice, post an adjustment. Otherwise accept it, or upload a corrected file.";
  return "No official record can fix this. Ask the provider, then post an adjustment or accept it with evidence.";
}

function Adjustments({ exceptionId }: { exceptionId: string }) {
  const { data } = useQuery(api.exceptions.get.queryOptions({ input: { id: exceptionId } }));
  return data ? <MendDialogs exception={data} /> : null;
}

function Detail({ gap }: { gap: Outputs["gaps"]["get"] }) {
  const { can } = useMe();
  const { exception } = gap;
  const isOpen = gap.status === "open";
  const selection = { ids: [gap.id] };
  const link = (href: string, text: string) => (
    <Link className="link" href={href}>
      {text}
    </Link>
  );
  const facts = {
    [isAboutPayment(gap) ? "Payment" : "About"]: (
      <Id value={gap.externalId} href={gap.ours && gap.paymentId ? `/payments/${gap.paymentId}` : undefined} />
    ),
    Reference: gap.reference ?? undefined,
    Customer: [gap.customer.name, gap.customer.email].filter(Boolean).join(" · ") || undefined,
    Source: <SourceLink slug={gap.source} />,
    "At risk": <Amount value={gap.amount} currency={gap.currency} />,
    Owner: exception.owner.name || exception.owner.email,
    Due: isOpen && <Time value={exception.dueAt} />,
    "In the file":
      gap.lines.length > 0 && `${gap.lines.length > 1 ? "Lines" : "Line"} ${gap.lines.slice(0, 10).join(", ")}`,
    Exception: link(`/exceptions/${exception.id}`, "History, owner and comments"),
    "Applied record": gap.notificationId ? link(`/inbox/${gap.notificationId}`, "In the inbox") : undefined,
  };
  return (
    <>
      <PageHeader
        title={GAP_TITLES[gap.kind]}
        back={{ href: `/reconciliations/${gap.reconciliationId}`, label: "Reconciliation" }}
        badges={<GapBadge gap={gap} />}
        actions={
          isOpen &&
          !gap.proposed && (
            <>
              {can("finance") && (
                <>
                  <AcceptDialog selection={selection} />
                  <Adjustments exceptionId={exception.id} />
                </>
              )}
              {gap.canApply && can(gap.origin === "file" ? "finance" : "triage") && (
                <ApplyDialog selection={selection} />
              )}
            </>
          )
        }
      />
      <Banner tone={isOpen ? "warning" : "success"} title={isOpen ? gap.cause : exception.closedBecause} role="status">
        {isOpen ? adviceFor(gap) : `As it was found: ${gap.cause}`}
      </Banner>
      <WaitingProposals link={`/exceptions/${exception.id}`} />
      <DetailLayout
        aside={
          <Section title="Details" card>
            <Facts facts={facts} />
          </Section>
        }
      >
        <RecordDecisions exception={exception.id} />
        <Section title={isOpen ? "Both sides" : "Both sides, as they were"}>
          <GapSides gap={gap} />
        </Section>
      </DetailLayout>
    </>
  );
}

export function GapPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(api.gaps.get.queryOptions({ input: { id } }));
  return <QueryBoundary query={query}>{(gap) => <Detail gap={gap} />}</QueryBoundary>;
}
