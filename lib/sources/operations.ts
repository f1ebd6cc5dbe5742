import { gt } from "drizzle-orm";
import { z } from "zod";
import { sources } from "@/db/schema/sources";
import { sourceSlug } from "@/lib/api/fields";
import { action, operation } from "@/lib/api/operation";
import { onePage, pageOf, paging, toPage } from "@/lib/api/paging";
import { PROVIDERS } from "@/lib/providers/registry";
import { balanceView, readBalances } from "./balances";
import { findSource } from "./find";
import { newSourceInput, sourceChangeInput } from "./inputs";
import { changeSource, createSource } from "./save";
import { showSource, sourceView } from "./view";

const tags = ["Sources"];
const bySlug = z.object({ slug: sourceSlug });
const audited = [
  "provider",
  "mode",
  "name",
  "ownerId",
  "supportOwnerId",
  "financeOwnerId",
  "booksStartAt",
  "overlapHours",
];

const providerView = z.object({
  name: z.string(),
  title: z.string(),
  guide: z.object({ secret: z.string(), steps: z.array(z.string()), events: z.array(z.string()) }),
  settings: z.record(z.string(), z.unknown()).describe("A JSON Schema of a source's `settings`."),
  api: z.object({ needsPointId: z.boolean() }).nullable().describe("Null if Quittance calls no API of this provider."),
  configured: z.boolean().describe("Its settings are a versioned mapping."),
});

export const sourceOperations = {
  providers: {
    list: operation("read", {
      method: "GET",
      path: "/providers",
      summary: "List providers, with how to connect each",
      tags,
    })
      .output(pageOf(providerView))
      .handler(() =>
        onePage(
          Object.entries(PROVIDERS).map(([name, provider]) => ({
            name,
            title: provider.title,
            guide: provider.guide,
            settings: z.toJSONSchema(provider.settings, { io: "input", unrepresentable: "any" }),
            api: provider.records ? { needsPointId: provider.records.needsPointId } : null,
            configured: "mappingVersion" in provider,
          })),
        ),
      ),
  },
  sources: {
    list: operation("read", { method: "GET", path: "/sources", summary: "List sources", tags })
      .input(z.object(paging))
      .output(pageOf(sourceView))
      .handler(async ({ context: { ctx }, input: { cursor = "", limit } }) => {
        const rows = await ctx.db
          .select()
          .from(sources)
          .where(gt(sources.slug, cursor))
          .orderBy(sources.slug)
          .limit(limit + 1);
        return toPage(
          rows.map((source) => showSource(ctx, source)),
          limit,
          ({ slug }) => slug,
        );
      }),

    get: operation("read", { method: "GET", path: "/sources/{slug}", summary: "Read a source", tags })
      .input(bySlug)
      .output(sourceView)
      .handler(async ({ context: { ctx }, input }) => showSource(ctx, await findSource(ctx, input.slug))),

    create: action("admin", { method: "POST", path: "/sources", summary: "Add a source", tags, audited })
      .input(newSourceInput)
      .output(sourceView)
      .handler(async ({ context: { ctx, actor }, input }) => showSource(ctx, await createSource(ctx, actor, input))),

    update: action("admin", {
      method: "PATCH",
      path: "/sources/{slug}",
      summary: "Change a source, or rotate its secret",
      tags,
      audited,
    })
      .input(sourceChangeInput)
      .output(sourceView)
      .handler(async ({ context: { ctx }, input }) => showSource(ctx, await changeSource(ctx, input))),

    balances: operation("read", {
      method: "GET",
      path: "/sources/{slug}/balances",
      summary: "Sum a source's ledger by currency",
      tags,
    })
      .input(bySlug)
      .output(pageOf(balanceView))
      .handler(async ({ context: { ctx }, input }) =>
        onePage(await readBalances(ctx, (await findSource(ctx, input.slug)).id)),
      ),
  },
};
