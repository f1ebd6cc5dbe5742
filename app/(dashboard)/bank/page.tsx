import { CashPage } from "@/components/payouts/cash-page";

export default function Page() {
  return <CashPage />;
}
