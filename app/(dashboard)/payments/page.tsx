import { PaymentsPage } from "@/components/payments/payments-page";

export default function Page() {
  return <PaymentsPage />;
}
