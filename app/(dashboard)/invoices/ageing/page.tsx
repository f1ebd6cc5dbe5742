import { InvoiceAgeingPage } from "@/components/invoices/invoice-ageing-page";

export default function Page() {
  return <InvoiceAgeingPage />;
}
