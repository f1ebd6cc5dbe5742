import { useQuery } from "@tanstack/react-query";
import { api, type Outputs } from "@/components/api/client";

export type Source = Outputs["sources"]["get"];
export type Provider = Outputs["providers"]["list"]["data"][number];

export function useProviders() {
  return useQuery(api.providers.list.queryOptions({ staleTime: Infinity, select: (page) => page.data }));
}

export function useProvider(name: string | undefined) {
  return useProviders().data?.find((provider) => provider.name === name);
}
