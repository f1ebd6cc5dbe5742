import { useQuery } from "@tanstack/react-query";
import { api, type Outputs } from "@/components/api/client";
import { LIVE_MS } from "@/components/api/query-client";

export type Notification = Outputs["notifications"]["get"];

const QUEUED_POLL_MS = 400;

export function useNotification(id: string) {
  return useQuery(
    api.notifications.get.queryOptions({
      input: { id },
      refetchInterval: ({ state }) => (state.data?.state === "queued" ? QUEUED_POLL_MS : 2 * LIVE_MS),
    }),
  );
}
