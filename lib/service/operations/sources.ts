import { gt } from "drizzle-orm";
import { z } from "zod";
import { toMicros } from "@/db/micros";
import { sources } from "@/db/schema/sources";
import { readSettings, saveSettings } from "@/lib/finance/reconciliation/settings";
import { asOpened, sourceSlug } from "@/lib/kernel/api/fields";
import { onePage, pageOf, paging, toPage } from "@/lib/kernel/api/paging";
import { balanceView, readBalances } from "@/lib/registers/sources/balances";
import { findSource } from "@/lib/registers/sources/find";
import { newSourceInput, sourceChangeInput } from "@/lib/registers/sources/inputs";
import { listProviders, providerView } from "@/lib/registers/sources/providers";
import { changeSource, createSource } from "@/lib/registers/sources/save";
import { showSource, sourceView } from "@/lib/registers/sources/view";
import { action, edit, operation } from "./operation";
import { settingsFields } from "./reconciliation";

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
  "readers",
  "urgentAbove",
];

export const sourceOperations = {
  providers: {
    list: operation("read", {
      method: "GET",
      path: "/providers",
      summary: "List providers and presets, with how to connect each",
      tags,
    })
      .output(pageOf(providerView))
      .handler(() => onePage(listProviders())),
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
      .input(newSourceInput.extend(settingsFields.pick({ readers: true, urgentAbove: true }).partial().shape))
      .output(sourceView)
      .handler(async ({ context: { ctx, actor }, input: { readers = [], urgentAbove, ...input } }) => {
        const source = await createSource(ctx, actor, input);
        if (readers.length > 0 || urgentAbove)
          await saveSettings(ctx, {
            ...(await readSettings(ctx, source.id)),
            readers,
            urgentAbove: urgentAbove ? toMicros(urgentAbove) : null,
          });
        return showSource(ctx, source);
      }),

    update: edit("admin", {
      method: "PATCH",
      path: "/sources/{slug}",
      summary: "Change a source, or rotate its secret",
      tags,
      audited,
      current: async (tx, { slug }) => showSource(tx, await findSource(tx, slug)),
    })
      .input(sourceChangeInput.extend(asOpened))
      .output(sourceView)
      .handler(async ({ context: { ctx }, input: { was, ...changes } }) =>
        showSource(ctx, await changeSource(ctx, changes)),
      ),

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
