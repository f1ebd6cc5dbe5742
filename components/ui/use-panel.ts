"use client";

import { useQueryState } from "nuqs";

/** Which record a side panel shows, held in the URL. Opening one adds to the history, so that Back closes it. */
export function usePanel(name: string) {
  const [opened, store] = useQueryState(name);
  const open = (value: string | null) => store(value, { history: opened === null && value ? "push" : "replace" });
  return [opened, open] as const;
}
