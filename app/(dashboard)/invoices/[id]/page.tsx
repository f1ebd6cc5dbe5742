import { InvoicePage } from "@/components/invoices/invoice-page";

export default function Page() {
  return <InvoicePage />;
}
