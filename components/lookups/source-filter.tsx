"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { SelectFilter, type Bound } from "@/components/ui/list/filters";

export function useSources() {
  return useQuery(api.sources.list.queryOptions({ input: { limit: 200 } }));
}

/** The sources as options of a select, by slug. */
export function useSourceOptions() {
  return (useSources().data?.data ?? []).map(({ slug, name, mode }) => ({
    value: slug,
    label: mode === "test" ? `${name} (test)` : name,
  }));
}

export function SourceFilter(bound: Bound<string>) {
  return <SelectFilter label="Source" options={useSourceOptions()} {...bound} />;
}
