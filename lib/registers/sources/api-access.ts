import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { guardedFetch } from "@/lib/kernel/network/connect";
import { unseal } from "@/lib/kernel/sealing";
import type { ApiAccess } from "@/lib/providers/contract/records";
import { providerOf } from "@/lib/providers/registry";
import { knownHere } from "./known-here";

/** Undefined if the source has no API key. `signal` ends its pauses, and so a pull. */
export function apiAccessOf(ctx: Context, source: Source, signal?: AbortSignal): ApiAccess | undefined {
  const { records } = providerOf(source);
  if (!records || !source.sealedApiKey) return undefined;
  return {
    baseUrl: source.apiBaseUrl ?? records.baseUrls[source.mode],
    key: unseal(ctx, source.sealedApiKey),
    pointId: source.apiPointId,
    mode: source.mode,
    settings: source.settings,
    fetch: guardedFetch(ctx),
    known: knownHere(ctx, source.id),
    now: () => ctx.now(),
    pause: (ms) => ctx.pause(ms, signal),
  };
}
