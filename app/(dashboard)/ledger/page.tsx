import { TrialBalancePage } from "@/components/ledger/trial-balance-page";

export default function Page() {
  return <TrialBalancePage />;
}
