import { MessagePage } from "@/components/outbox/message-page";

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <MessagePage id={(await params).id} />;
}
