import type { Outputs } from "@/components/api/client";

export type Overview = Outputs["home"]["get"];

export const exceptionsPage = (tab: string, filters: Record<string, string> = {}) =>
  `/exceptions?${new URLSearchParams({ tab, ...filters }).toString()}`;
