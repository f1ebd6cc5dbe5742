"use client";

import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import { api } from "@/components/api/client";
import { WaitingProposals } from "@/components/approvals/waiting-proposals";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { DecisionCard, type Decision } from "./decision-card";

function Records({ paymentId, invoiceId, walletId, exceptionId, lineId }: Decision) {
  const ids = { payment: paymentId, invoice: invoiceId, wallet: walletId, exception: exceptionId, line: lineId };
  return Object.entries(ids).map(
    ([noun, id]) =>
      id && (
        <ButtonLink key={noun} href={noun === "line" ? `/bank/lines/${id}` : `/${noun}s/${id}`}>
          Open the {noun}
        </ButtonLink>
      ),
  );
}

export function DecisionPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(api.decisions.get.queryOptions({ input: { id } }));
  return (
    <>
      <PageHeader title="Decision" actions={query.data && <Records {...query.data} />} />
      <WaitingProposals link={`/decisions/${id}`} />
      <Section title="What was decided">
        <QueryBoundary query={query}>{(decision) => <DecisionCard decision={decision} />}</QueryBoundary>
      </Section>
    </>
  );
}
