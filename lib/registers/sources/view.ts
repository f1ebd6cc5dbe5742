import { z } from "zod";
import { MODES } from "@/db/columns";
import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { unseal } from "@/lib/kernel/sealing";
import { providerOf } from "@/lib/providers/registry";
import { furtherKeysOf } from "./credentials";

const accountIds = { clientId: z.string().nullable(), pointId: z.string().nullable() };

export const sourceView = z.object({
  slug: z.string(),
  name: z.string(),
  provider: z.string(),
  providerTitle: z.string().describe("For a configurable source, the `title` of its mapping."),
  mode: z.enum(MODES),
  url: z.string().describe("Where the provider sends its notifications."),
  settings: z.record(z.string(), z.unknown()),
  secretVerified: z.boolean().describe("Whether any request has verified under the present secret."),
  previousSecretUntil: z.date().nullable().describe("Until when the secret before the last change is accepted too."),
  hasSecret: z.boolean(),
  api: z.object({ baseUrl: z.string().nullable(), ...accountIds }).nullable(),
  furtherKeys: z.array(z.object({ name: z.string(), api: z.object(accountIds).nullable() })),
  supportOwnerId: z.string(),
  financeOwnerId: z.string(),
  booksStartAt: z.date().nullable(),
  referencesRepeat: z.boolean().describe("If so, none of its payments is raised as paid twice."),
  archivedAt: z.date().nullable(),
  createdAt: z.date(),
});

export function showSource(ctx: Context, source: Source): z.infer<typeof sourceView> {
  const { slug, name, provider, mode, settings, previousSecretUntil, supportOwnerId, financeOwnerId } = source;
  const known = providerOf(source);
  return {
    slug,
    name,
    provider,
    providerTitle: known.titleOf?.(settings) ?? known.title,
    mode,
    url: `${ctx.settings.publicUrl}/api/hooks/${slug}`,
    settings,
    secretVerified: source.secretVerified,
    previousSecretUntil: previousSecretUntil && previousSecretUntil > ctx.now() ? previousSecretUntil : null,
    hasSecret: !known.secretIsOptional || unseal(ctx, source.sealedSecret) !== "",
    api: source.sealedApiKey && {
      baseUrl: source.apiBaseUrl,
      clientId: source.apiClientId,
      pointId: source.apiPointId,
    },
    furtherKeys: furtherKeysOf(ctx, source).map(({ name, api }) => ({
      name,
      api: api ? { clientId: api.clientId, pointId: api.pointId } : null,
    })),
    supportOwnerId,
    financeOwnerId,
    booksStartAt: source.booksStartAt,
    referencesRepeat: source.referencesRepeat,
    archivedAt: source.archivedAt,
    createdAt: source.createdAt,
  };
}
