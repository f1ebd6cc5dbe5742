import type { Inputs } from "@/components/api/client";

type Filters = { [Name in keyof Inputs["ledger"]["journal"]]?: string | null };

export function journalPath(filters: Filters) {
  const given = Object.entries(filters).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return `/ledger/journal?${new URLSearchParams(given).toString()}`;
}
