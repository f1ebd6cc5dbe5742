import { useQuery } from "@tanstack/react-query";
import { api, type Outputs } from "@/components/api/client";

export type Source = Outputs["sources"]["get"];
export type Provider = Outputs["providers"]["list"]["data"][number];

export function useProviders() {
  return useQuery(api.providers.list.queryOptions({ staleTime: Infinity, select: (page) => page.data }));
}

/** A configurable source goes by the preset whose title its mapping still bears. */
export function useProviderOf(source: Source | undefined) {
  const named = useProviders().data?.filter(({ name }) => name === source?.provider);
  return named?.find(({ title }) => title === source?.providerTitle) ?? named?.find(({ preset }) => !preset);
}
