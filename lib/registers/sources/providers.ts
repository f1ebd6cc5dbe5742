import { z } from "zod";
import { PRESET_NAMES, PRESETS } from "@/lib/providers/configurable/presets";
import { PROVIDERS } from "@/lib/providers/registry";

export const providerView = z.object({
  name: z.string(),
  preset: z.enum(PRESET_NAMES).nullable().describe("A new source names it in `settings.preset`."),
  title: z.string(),
  guide: z.object({ secret: z.string(), steps: z.array(z.string()), events: z.array(z.string()) }),
  settings: z.record(z.string(), z.unknown()).describe("A JSON Schema of a source's `settings`."),
  api: z.object({ needsPointId: z.boolean() }).nullable().describe("Null if Quittance calls no API of this provider."),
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
      api: provider.records ? { needsPointId: provider.records.needsPointId } : null,
      canCharge: provider.processor !== undefined,
      configured: "mappingVersion" in provider,
    };
    const presets = PRESET_NAMES.map((preset) => {
      const { title, guide } = PRESETS[preset];
      return { ...plain, preset, title, guide };
    });
    return plain.configured ? [...presets, plain] : [plain];
  });
