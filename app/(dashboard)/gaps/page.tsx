import { GapsPage } from "@/components/reconciliation/gaps-page";

export default function Page() {
  return <GapsPage />;
}
