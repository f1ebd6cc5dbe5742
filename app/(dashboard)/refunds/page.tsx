import { RefundsPage } from "@/components/payments/refunds-page";

export default function Page() {
  return <RefundsPage />;
}
