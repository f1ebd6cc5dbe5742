import { PayoutsPage } from "@/components/payouts/payouts-page";

export default function Page() {
  return <PayoutsPage />;
}
