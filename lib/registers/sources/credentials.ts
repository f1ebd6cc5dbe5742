// A source's API credentials, and its further keys.
import { z } from "zod";
import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { checkUrl } from "@/lib/kernel/network/guard";
import { Refusal } from "@/lib/kernel/refusal";
import { seal, unseal } from "@/lib/kernel/sealing";
import type { ProviderApi } from "@/lib/providers/contract/api";
import type { Credentials } from "@/lib/providers/contract/records";
import { providerOf } from "@/lib/providers/registry";
import type { apiInput, furtherKeysInput } from "./inputs";

const MAX_FURTHER_KEYS = 20;

export type ApiColumns = Pick<Source, "apiBaseUrl" | "apiClientId" | "apiPointId" | "sealedApiKey">;
type Kind = Pick<Source, "provider" | "mode" | "settings">;

export const NO_API: ApiColumns = { apiBaseUrl: null, apiClientId: null, apiPointId: null, sealedApiKey: null };

export const apiOf = (source: Omit<Kind, "mode">): ProviderApi | undefined => providerOf(source).api?.(source.settings);

export function checkSecret(source: Kind, secret: string, field = "secret"): void {
  const fault = providerOf(source).checkSecret(secret, source.settings, source.mode);
  if (fault) throw new Refusal(422, `${field}: ${fault}`);
}

function checkCredentials(source: Kind, credentials: Credentials, path: string): void {
  const api = apiOf(source);
  if (!api) throw new Refusal(422, `${path}: Quittance calls no API for ${providerOf(source).title}`);
  for (const name of ["clientId", "pointId"] as const)
    if (api.fields[name] && !api.fields[name].optional && !credentials[name])
      throw new Refusal(422, `${path}.${name}: is required`);
  const fault = api.check?.(credentials, source.mode);
  if (fault) throw new Refusal(422, `${path}.${fault}`);
}

/** What `given` leaves out stays as it is. Null removes the credentials. */
export function apiColumns(
  ctx: Context,
  source: ApiColumns & Kind,
  given: z.infer<typeof apiInput> | null,
): ApiColumns {
  const api = apiOf(source);
  if (!given) {
    if (api?.requiredBecause) throw new Refusal(422, `api: is required. ${api.requiredBecause}`);
    return NO_API;
  }
  if (!api) throw new Refusal(422, `api: Quittance calls no API for ${providerOf(source).title}`);
  const { baseUrl = source.apiBaseUrl, clientId = source.apiClientId, pointId = source.apiPointId } = given;
  const apiBaseUrl = given.baseUrl
    ? checkUrl(ctx, given.baseUrl, source.mode).href.replace(/\/$/, "")
    : baseUrl || null;
  // Otherwise whoever may edit a source could have its stored key sent to an address of their own.
  const keptKey = apiBaseUrl === source.apiBaseUrl && source.sealedApiKey && unseal(ctx, source.sealedApiKey);
  const key = given.key ?? keptKey;
  if (!key)
    throw new Refusal(422, `api.key: is required${source.sealedApiKey ? " again when the address changes" : ""}`);
  checkCredentials(source, { key, clientId, pointId }, "api");
  const sealedApiKey = given.key ? seal(ctx, key) : source.sealedApiKey;
  return { apiBaseUrl, apiClientId: clientId, apiPointId: pointId, sealedApiKey };
}

const storedKeys = z.array(
  z.object({
    name: z.string(),
    secret: z.string(),
    api: z.object({ key: z.string(), clientId: z.string().nullable(), pointId: z.string().nullable() }).optional(),
  }),
);
export type FurtherKey = z.infer<typeof storedKeys>[number];

export const furtherKeysOf = (ctx: Context, { sealedFurtherKeys }: Pick<Source, "sealedFurtherKeys">): FurtherKey[] =>
  sealedFurtherKeys ? storedKeys.parse(JSON.parse(unseal(ctx, sealedFurtherKeys))) : [];

/** Sets or removes the keys that `given` names. Where the API's address moves, no stored credential may follow it. */
export function sealFurtherKeys(
  ctx: Context,
  source: Kind & Pick<Source, "sealedFurtherKeys">,
  given: z.infer<typeof furtherKeysInput> = {},
  { addressMoves = false } = {},
): Buffer | null {
  if (Object.keys(given).length === 0 && !addressMoves) return source.sealedFurtherKeys;
  const keys = furtherKeysOf(ctx, source).filter(({ name }) => !Object.hasOwn(given, name));
  const stranded = addressMoves && keys.find(({ api }) => api);
  if (stranded)
    throw new Refusal(422, `furtherKeys.${stranded.name}: give it again or remove it when the address changes`);
  for (const [name, entry] of Object.entries(given)) {
    if (!entry) continue;
    checkSecret(source, entry.secret, `furtherKeys.${name}.secret`);
    const api = entry.api && {
      key: entry.api.key,
      clientId: entry.api.clientId ?? null,
      pointId: entry.api.pointId ?? null,
    };
    if (api) checkCredentials(source, api, `furtherKeys.${name}.api`);
    keys.push({ name, secret: entry.secret, api });
  }
  if (keys.length > MAX_FURTHER_KEYS) throw new Refusal(422, `furtherKeys: a source has at most ${MAX_FURTHER_KEYS}`);
  return keys.length > 0 ? seal(ctx, JSON.stringify(keys.sort((a, b) => (a.name < b.name ? -1 : 1)))) : null;
}
