import { z } from "zod";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { assessImpact } from "@/lib/intake/mappings/impact";
import { impactView } from "@/lib/intake/mappings/impact-view";
import { previewMapping, previewView } from "@/lib/intake/mappings/preview";
import { loadSample, sampleInput } from "@/lib/intake/mappings/sample";
import { savedView, saveMapping } from "@/lib/intake/mappings/save";
import { listVersions, readVersion, versionNumber, versionView } from "@/lib/intake/mappings/versions";
import { sourceSlug } from "@/lib/kernel/api/fields";
import { onePage, pageOf, paging } from "@/lib/kernel/api/paging";
import { PRESETS } from "@/lib/providers/configurable/presets";
import { proposalFields } from "@/lib/registers/proposals/propose";
import { findSource } from "@/lib/registers/sources/find";
import { action, operation } from "./operation";

const tags = ["Mappings"];
const bySlug = z.object({ slug: sourceSlug });
const drafted = bySlug.extend({ mapping: mappingSchema });

const presets = operation("read", {
  method: "GET",
  path: "/mapping-presets",
  summary: "List ready-made mappings",
  tags,
})
  .output(pageOf(z.object({ name: z.string(), title: z.string(), mapping: mappingSchema })))
  .handler(() => onePage(Object.entries(PRESETS).map(([name, preset]) => ({ name, ...preset }))));

const get = operation("read", {
  method: "GET",
  path: "/sources/{slug}/mapping",
  summary: "Export a configurable source's mapping",
  tags,
})
  .input(bySlug.extend({ version: versionNumber.optional().describe("The current one, if absent.") }))
  .output(versionView)
  .handler(async ({ context: { ctx }, input }) => readVersion(ctx, await findSource(ctx, input.slug), input.version));

const versions = operation("read", {
  method: "GET",
  path: "/sources/{slug}/mapping/versions",
  summary: "List a mapping's versions, newest first",
  tags,
})
  .input(bySlug.extend(paging))
  .output(pageOf(versionView))
  .handler(async ({ context: { ctx }, input }) =>
    listVersions(ctx, await findSource(ctx, input.slug), input.cursor, input.limit),
  );

const preview = operation("admin", {
  method: "POST",
  path: "/sources/{slug}/mapping/preview",
  summary: "Try a mapping on a sample, and change nothing",
  tags,
})
  .input(drafted.extend({ sample: sampleInput }))
  .output(previewView)
  .handler(async ({ context: { ctx }, input }) => {
    const source = await findSource(ctx, input.slug);
    return previewMapping(ctx, source, input.mapping, await loadSample(ctx, source, input.sample));
  });

const impact = operation("admin", {
  method: "POST",
  path: "/sources/{slug}/mapping/impact",
  summary: "Say what a mapping would make of the stored notifications",
  tags,
})
  .input(drafted)
  .output(impactView)
  .handler(
    async ({ context: { ctx }, input }) =>
      (await assessImpact(ctx, await findSource(ctx, input.slug), input.mapping)).view,
  );

const save = action("admin", {
  method: "PUT",
  path: "/sources/{slug}/mapping",
  summary: "Save or import a mapping as the next version, and mend the books by it",
  description: "If it reads stored notifications differently, it is a proposal, and is not in use until approved.",
  tags,
  audited: ["basedOn", "rebook"],
})
  .input(
    drafted.extend({
      ...proposalFields,
      basedOn: versionNumber.optional().describe("The version that was edited. 409 if another has been saved since."),
      rebook: z.boolean().optional().describe("Required if what is already booked would change or be taken back."),
    }),
  )
  .output(savedView)
  .handler(({ context: { ctx, actor }, input }) => saveMapping(ctx, actor, input));

export const mappingOperations = { mappings: { presets, get, versions, preview, impact, save } };
