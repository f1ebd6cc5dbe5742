"use client";

import { api } from "@/components/api/client";
import { useList } from "@/components/api/use-list";
import { Button } from "@/components/ui/button";
import { AllClear, NothingYet } from "@/components/ui/empty";
import { formatCount } from "@/components/ui/format";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Tabs, useTab } from "@/components/ui/tabs";
import { ProposalCard } from "./proposal-card";

export function ApprovalsPage() {
  const tab = useTab(["pending", "approved", "unreviewed", "declined", "withdrawn"]);
  return (
    <>
      <PageHeader
        title="Approvals"
        description="When a person moves money by hand, a second person with the finance role must approve it."
      />
      <Tabs {...tab} label="Proposals" labels={{ pending: "Waiting" }}>
        <Proposals status={tab.value} />
      </Tabs>
    </>
  );
}

function Proposals({ status }: { status: "pending" | "approved" | "unreviewed" | "declined" | "withdrawn" }) {
  const list = useList(api.approvals.list, { status });
  return (
    <QueryBoundary query={list}>
      {(proposals) => {
        if (proposals.length === 0 && status === "pending")
          return <AllClear title="Nothing waits for approval" checkedAt={list.dataUpdatedAt} />;
        if (proposals.length === 0) return <NothingYet title={`No ${status} proposals`} />;
        return (
          <div className="flex max-w-3xl flex-col gap-4">
            {list.newCount > 0 && <Button onClick={list.showNew}>Show {formatCount(list.newCount)} new</Button>}
            {proposals.map((proposal) => (
              <ProposalCard key={proposal.id} proposal={proposal} />
            ))}
            {list.hasMore && (
              <Button pending={list.loadingMore} onClick={list.loadMore}>
                Load more
              </Button>
            )}
          </div>
        );
      }}
    </QueryBoundary>
  );
}
