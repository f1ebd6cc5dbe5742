import { InvoicesPage } from "@/components/invoices/invoices-page";

export default function Page() {
  return <InvoicesPage />;
}
