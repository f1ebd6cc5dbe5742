"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { Banner } from "@/components/ui/banner";
import { ButtonLink } from "@/components/ui/button";

/** The proposals that wait about the record at this dashboard path. */
export function useWaitingProposals(link: string | undefined) {
  const { data } = useQuery(api.approvals.list.queryOptions({ input: { status: "pending", link }, enabled: !!link }));
  return data?.data ?? [];
}

/** Shows them on the record's page, so that nobody does the same work again. */
export function WaitingProposals({ link }: { link: string }) {
  return useWaitingProposals(link).map(({ id, summary, proposedBy }) => (
    <Banner
      key={id}
      tone="warning"
      title={`A proposal by ${proposedBy.name} waits for approval`}
      action={<ButtonLink href={`/approvals/${id}`}>Open the proposal</ButtonLink>}
    >
      {summary}
    </Banner>
  ));
}
