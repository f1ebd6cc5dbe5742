import { z } from "zod";
import { toDecimal, toMicros } from "@/db/micros";
import type { Source } from "@/db/schema/sources";
import { amount, sourceSlug } from "@/lib/api/fields";
import { action, operation } from "@/lib/api/operation";
import { onePage, pageOf } from "@/lib/api/paging";
import { findSource } from "@/lib/sources/find";
import { dayStates, dayView } from "./calendar";
import { gapOperations } from "./gaps/operations";
import { outageOperations } from "./outages/operations";
import { runOperations } from "./runs/operations";
import { canPull, readSettings, saveSettings, type ReconciliationSettings } from "./settings";

const MAX_READERS = 50;
const bySlug = z.object({ slug: sourceSlug });

const settingsFields = z.object({
  daily: z.boolean().describe("Pull each day's records once it has ended. It needs an API key."),
  readers: z.array(z.email().max(254)).max(MAX_READERS).describe("Who gets each report by email."),
  urgentAbove: amount
    .refine((text) => !text.startsWith("-"), "must not be negative")
    .nullable()
    .describe("A gap of more than this, in its own currency, is urgent."),
});
const settingsView = settingsFields.extend({ canPull: z.boolean(), booksStartAt: z.date().nullable() });

const showSettings = (source: Source, { daily, readers, urgentAbove }: ReconciliationSettings) => ({
  daily,
  readers,
  urgentAbove: urgentAbove === null ? null : toDecimal(urgentAbove),
  canPull: canPull(source),
  booksStartAt: source.booksStartAt,
});

const settings = operation("read", {
  method: "GET",
  path: "/sources/{slug}/reconciliation",
  summary: "Show how a source is reconciled",
})
  .input(bySlug)
  .output(settingsView)
  .handler(async ({ context: { ctx }, input }) => {
    const source = await findSource(ctx, input.slug);
    return showSettings(source, await readSettings(ctx, source.id));
  });

const configure = action("finance", {
  method: "PATCH",
  path: "/sources/{slug}/reconciliation",
  summary: "Set a source's schedule, its report's readers and its urgent amount",
  audited: ["daily", "readers", "urgentAbove"],
})
  .input(bySlug.extend(settingsFields.partial().shape))
  .output(settingsView)
  .handler(async ({ context: { ctx }, input }) => {
    const source = await findSource(ctx, input.slug);
    const before = await readSettings(ctx, source.id);
    const { daily = before.daily, readers = before.readers, urgentAbove: given } = input;
    const urgentAbove = given === undefined ? before.urgentAbove : given === null ? null : toMicros(given);
    const after = { sourceId: source.id, daily, readers: [...new Set(readers)], urgentAbove };
    await saveSettings(ctx, after);
    return showSettings(source, after);
  });

const day = z.iso.date().regex(/^2/, "must lie in this millennium");

const calendar = operation("read", {
  method: "GET",
  path: "/sources/{slug}/calendar",
  summary: "Say of each day whether it is clean, has gaps or was never checked",
})
  .input(bySlug.extend({ first: day, last: day.describe("Included.") }))
  .output(pageOf(dayView))
  .handler(async ({ context: { ctx }, input: { slug, first, last } }) =>
    onePage(await dayStates(ctx, await findSource(ctx, slug), first, last)),
  );

export const reconciliationOperations = {
  reconciliations: { ...runOperations, settings, configure, calendar },
  gaps: gapOperations,
  outages: outageOperations,
};
