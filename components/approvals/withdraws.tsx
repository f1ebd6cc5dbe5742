import { Banner } from "@/components/ui/banner";
import type { ProposalOutcome } from "@/lib/registers/proposals/propose";

/** For a preview: the waiting proposals that the action would withdraw. */
export function Withdraws({ proposals }: { proposals: ProposalOutcome["withdraws"] }) {
  return proposals.map(({ id, summary, proposedBy }) => (
    <Banner key={id} tone="warning" title={`It withdraws the waiting proposal by ${proposedBy.name}`}>
      {summary}
    </Banner>
  ));
}
