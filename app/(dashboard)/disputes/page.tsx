import { DisputesPage } from "@/components/payments/disputes-page";

export default function Page() {
  return <DisputesPage />;
}
