import { EndpointPage } from "@/components/outbox/endpoint-page";

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <EndpointPage id={(await params).id} />;
}
