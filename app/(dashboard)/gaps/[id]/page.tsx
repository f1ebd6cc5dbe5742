import { GapPage } from "@/components/reconciliation/gap-page";

export default function Page() {
  return <GapPage />;
}
