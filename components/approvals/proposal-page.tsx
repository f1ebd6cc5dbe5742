"use client";

import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import { api } from "@/components/api/client";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { ProposalCard } from "./proposal-card";

export function ProposalPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(api.approvals.get.queryOptions({ input: { id } }));
  return (
    <>
      <PageHeader title="Proposal" back={{ href: "/approvals", label: "Approvals" }} />
      <div className="flex max-w-3xl flex-col gap-4">
        <QueryBoundary query={query}>{(proposal) => <ProposalCard proposal={proposal} />}</QueryBoundary>
      </div>
    </>
  );
}
