import { NotificationPage } from "@/components/inbox/notification-page";

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <NotificationPage id={(await params).id} />;
}
