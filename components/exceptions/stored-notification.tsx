"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { NotificationContent } from "@/components/inbox/notification-content";
import { QueryBoundary } from "@/components/ui/query-boundary";

/** What the provider sent, for an exception about a notification's content. */
export function StoredNotification({ id }: { id: string }) {
  const query = useQuery(api.notifications.get.queryOptions({ input: { id } }));
  return (
    <QueryBoundary query={query}>{(notification) => <NotificationContent notification={notification} />}</QueryBoundary>
  );
}
