"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { SelectFilter, type Bound } from "@/components/ui/list/filters";

/** Archived ones too, since their records still need a name. */
export function useSources() {
  return useQuery(api.sources.list.queryOptions({ input: { state: "all", limit: 200 } }));
}

/** The sources in use as options of a select, by slug. An archived one is there only while it is `chosen`. */
export function useSourceOptions(chosen?: string | null) {
  const offered = useSources().data?.data.filter(({ slug, archivedAt }) => !archivedAt || slug === chosen) ?? [];
  return offered.map(({ slug, name, mode }) => ({
    value: slug,
    label: mode === "test" ? `${name} (test)` : name,
  }));
}

/** The same without the bank's, which has neither a balance nor records of a provider. */
export function useProviderSourceOptions(chosen?: string | null) {
  const bank = useSources().data?.data.find(({ provider }) => provider === "bank");
  return useSourceOptions(chosen).filter(({ value }) => value !== bank?.slug);
}

export function SourceFilter(bound: Bound<string>) {
  return <SelectFilter label="Source" options={useSourceOptions(bound.value)} {...bound} />;
}
