import { RunPage } from "@/components/reconciliation/run-page";

export default function Page() {
  return <RunPage />;
}
