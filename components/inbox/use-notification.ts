import { useQuery } from "@tanstack/react-query";
import { api, type Outputs } from "@/components/api/client";

export type Notification = Outputs["notifications"]["get"];

export function useNotification(id: string) {
  return useQuery(
    api.notifications.get.queryOptions({
      input: { id },
    }),
  );
}
