import { CustomerPage } from "@/components/customers/customer-page";

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <CustomerPage paymentId={(await params).id} />;
}
