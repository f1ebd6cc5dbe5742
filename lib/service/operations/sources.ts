import { and, gt, isNotNull, isNull } from "drizzle-orm";
import { z } from "zod";
import { toMicros } from "@/db/micros";
import { sources } from "@/db/schema/sources";
import { readSettings, saveSettings } from "@/lib/finance/reconciliation/settings";
import { asOpened, reason, sourceSlug } from "@/lib/kernel/api/fields";
import { onePage, pageOf, paging, toPage } from "@/lib/kernel/api/paging";
import { endAlerts, endHeardAlert } from "@/lib/oversight/alerts/archived-sources";
import { requireRecentSignIn } from "@/lib/oversight/auth/recent";
import { archiveSource, unarchiveSource } from "@/lib/registers/sources/archive";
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
  "referencesRepeat",
  "overlapHours",
  "readers",
  "urgentAbove",
];

const IN_STATE = { in_use: isNull(sources.archivedAt), archived: isNotNull(sources.archivedAt), all: undefined };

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
      .input(z.object({ state: z.enum(["in_use", "archived", "all"]).default("in_use"), ...paging }))
      .output(pageOf(sourceView))
      .handler(async ({ context: { ctx }, input: { state, cursor = "", limit } }) => {
        const rows = await ctx.db
          .select()
          .from(sources)
          .where(and(gt(sources.slug, cursor), IN_STATE[state]))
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
        requireRecentSignIn(ctx, actor);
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
      .handler(async ({ context: { ctx, actor }, input: { was, ...changes } }) => {
        if (
          [changes.secret, changes.api, changes.furtherKeys, changes.overlapHours].some((field) => field !== undefined)
        )
          requireRecentSignIn(ctx, actor);
        return showSource(ctx, await changeSource(ctx, changes));
      }),

    archive: action("admin", {
      method: "POST",
      path: "/sources/{slug}/archive",
      summary: "Archive a source",
      description: "It keeps its books. What its provider still sends is booked, and its owner is told.",
      tags,
    })
      .input(bySlug.extend({ reason }))
      .output(sourceView)
      .handler(async ({ context: { ctx }, input }) => {
        const source = await archiveSource(ctx, input.slug);
        await endAlerts(ctx, source);
        return showSource(ctx, source);
      }),

    unarchive: action("admin", {
      method: "POST",
      path: "/sources/{slug}/unarchive",
      summary: "Put an archived source back in use",
      tags,
    })
      .input(bySlug.extend({ reason }))
      .output(sourceView)
      .handler(async ({ context: { ctx }, input }) => {
        const source = await unarchiveSource(ctx, input.slug);
        await endHeardAlert(ctx, source);
        return showSource(ctx, source);
      }),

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
