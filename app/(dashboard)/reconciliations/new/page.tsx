import { NewRunPage } from "@/components/reconciliation/new-run-page";

export default function Page() {
  return <NewRunPage />;
}
