import { PayoutPage } from "@/components/payouts/payout-page";

export default function Page() {
  return <PayoutPage />;
}
