import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { guardedFetch } from "@/lib/kernel/network/connect";
import { unseal } from "@/lib/kernel/sealing";
import type { ApiAccess, RecordsApi } from "@/lib/providers/contract/records";
import { providerOf } from "@/lib/providers/registry";
import { apiOf, furtherKeysOf } from "./credentials";
import { knownHere } from "./known-here";

/** Its key is empty if the source has none. `signal` ends its pauses, and so a pull. */
export const accessOf = (ctx: Context, source: Source, signal?: AbortSignal): ApiAccess => ({
  baseUrl: source.apiBaseUrl ?? apiOf(source)?.baseUrls[source.mode] ?? "",
  key: source.sealedApiKey ? unseal(ctx, source.sealedApiKey) : "",
  clientId: source.apiClientId,
  pointId: source.apiPointId,
  further: furtherKeysOf(ctx, source).flatMap(({ name, api }) => (api ? { ...api, name } : [])),
  mode: source.mode,
  settings: source.settings,
  fetch: guardedFetch(ctx),
  known: knownHere(ctx, source.id),
  now: () => ctx.now(),
  pause: (ms) => ctx.pause(ms, signal),
});

/** The provider's records, as far as this source can read them. */
export function recordsOf(source: Source): RecordsApi | undefined {
  const { records } = providerOf(source);
  return records && { ...records, ...records.narrow?.({ pointId: source.apiPointId, settings: source.settings }) };
}

/** Undefined if the source has no API key. */
export const apiAccessOf = (ctx: Context, source: Source, signal?: AbortSignal): ApiAccess | undefined =>
  source.sealedApiKey && apiOf(source) ? accessOf(ctx, source, signal) : undefined;
