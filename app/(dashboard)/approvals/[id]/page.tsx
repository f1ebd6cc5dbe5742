import { ProposalPage } from "@/components/approvals/proposal-page";

export default function Page() {
  return <ProposalPage />;
}
