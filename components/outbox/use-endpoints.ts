"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { LIVE_MS } from "@/components/api/query-client";

export const useEndpoints = () => useQuery(api.endpoints.list.queryOptions({ input: {}, refetchInterval: LIVE_MS }));

export const useOutbox = () => useQuery(api.outbox.get.queryOptions({ input: {}, refetchInterval: LIVE_MS }));

export function useEndpointOptions() {
  return (useEndpoints().data?.data ?? []).map(({ id, name, mode }) => ({
    value: id,
    label: mode === "test" ? `${name} (test)` : name,
  }));
}
