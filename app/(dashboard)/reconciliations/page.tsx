import { OverviewPage } from "@/components/reconciliation/overview-page";

export default function Page() {
  return <OverviewPage />;
}
