"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";

export const useEndpoints = () => useQuery(api.endpoints.list.queryOptions({ input: {} }));

export const useOutbox = () => useQuery(api.outbox.get.queryOptions({ input: {} }));

export function useEndpointOptions() {
  return (useEndpoints().data?.data ?? []).map(({ id, name, mode }) => ({
    value: id,
    label: mode === "test" ? `${name} (test)` : name,
  }));
}
