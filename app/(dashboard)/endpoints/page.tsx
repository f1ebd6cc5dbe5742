import { EndpointsPage } from "@/components/outbox/endpoints-page";

export default function Page() {
  return <EndpointsPage />;
}
