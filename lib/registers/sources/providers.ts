import { z } from "zod";
import { PRESET_NAMES, PRESETS } from "@/lib/providers/configurable/presets";
import type { ProviderApi } from "@/lib/providers/contract/api";
import { PROVIDERS } from "@/lib/providers/registry";

const apiView = z.object({
  fields: z.array(
    z.object({
      name: z.enum(["clientId", "pointId", "key"]),
      label: z.string(),
      hint: z.string().optional(),
      optional: z.boolean(),
    }),
  ),
  requiredBecause: z.string().nullable().describe("Null if a source can do without credentials."),
  needsPointId: z.boolean(),
});

function showApi(api: ProviderApi | undefined): z.infer<typeof apiView> | null {
  if (!api) return null;
  const fields = (["clientId", "pointId", "key"] as const).flatMap((name) => {
    const field = api.fields[name];
    return field ? { ...field, name, optional: field.optional ?? false } : [];
  });
  const needsPointId = fields.some(({ name, optional }) => name === "pointId" && !optional);
  return { fields, requiredBecause: api.requiredBecause ?? null, needsPointId };
}

export const providerView = z.object({
  name: z.string(),
  preset: z.enum(PRESET_NAMES).nullable().describe("A new source names it in `settings.preset`."),
  title: z.string(),
  guide: z.object({
    secret: z.string(),
    steps: z.array(z.string()),
    events: z.array(z.string()),
    secretLabel: z.string().optional(),
    furtherKeys: z.string().optional().describe("When a source needs more than one key."),
    limits: z.array(z.string()).optional().describe("What Quittance cannot check with this provider."),
  }),
  secretIsOptional: z.boolean(),
  settings: z.record(z.string(), z.unknown()).describe("A JSON Schema of a source's `settings`."),
  api: apiView.nullable().describe("Null if Quittance calls no API of this provider."),
  canCharge: z.boolean().describe("A source with an API key can charge wallets' top-ups."),
  configured: z.boolean().describe("Its settings are a versioned mapping."),
});

/** What a source can be added for: each built-in provider, each preset, and a mapping of one's own. */
export const listProviders = (): z.infer<typeof providerView>[] =>
  Object.entries(PROVIDERS).flatMap(([name, provider]) => {
    const plain = {
      name,
      preset: null,
      title: provider.title,
      guide: provider.guide,
      settings: z.toJSONSchema(provider.settings, { io: "input", unrepresentable: "any" }),
      secretIsOptional: provider.secretIsOptional ?? false,
      api: showApi(provider.api?.(provider.settings.parse({}))),
      canCharge: provider.processor !== undefined,
      configured: "mappingVersion" in provider,
    };
    if (!plain.configured) return [plain];
    const presets = PRESET_NAMES.map((preset) => {
      const { title, guide } = PRESETS[preset];
      return { ...plain, preset, title, guide, api: showApi(provider.api?.(provider.settings.parse({ preset }))) };
    });
    return [...presets, plain];
  });
