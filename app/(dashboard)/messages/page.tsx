import { MessagesPage } from "@/components/outbox/messages-page";

export default function Page() {
  return <MessagesPage />;
}
