import type { Source } from "@/db/schema/sources";
import type { LinkedRecord } from "@/lib/providers/contract/provider";
import { providerOf } from "@/lib/providers/registry";

/** Where the provider's own dashboard shows one of a source's records. */
export const dashboardUrlOf = (source: Source, record: Omit<LinkedRecord, "mode">): string | null =>
  providerOf(source).dashboardUrl?.({ ...record, mode: source.mode }, source.settings) ?? null;
