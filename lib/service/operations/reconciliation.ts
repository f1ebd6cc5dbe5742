import { eq } from "drizzle-orm";
import { z } from "zod";
import { toDecimal, toMicros } from "@/db/micros";
import { sources, type Source } from "@/db/schema/sources";
import { dayStates, dayView } from "@/lib/finance/reconciliation/runs/coverage";
import {
  canPull,
  countMappings,
  forgetMappings,
  readSettings,
  saveSettings,
} from "@/lib/finance/reconciliation/settings";
import { may, type Actor } from "@/lib/kernel/access";
import { asOpened, amount, sourceSlug } from "@/lib/kernel/api/fields";
import { onePage, pageOf } from "@/lib/kernel/api/paging";
import { dayOf, startOfDay } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context, Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { findSource } from "@/lib/registers/sources/find";
import { gapOperations } from "./gaps";
import { action, edit, operation } from "./operation";
import { outageOperations } from "./outages";
import { runOperations } from "./reconciliation-runs";

const MAX_READERS = 50;
const bySlug = z.object({ slug: sourceSlug });

const day = z.iso.date().regex(/^2/, "must lie in this millennium");

export const settingsFields = z.object({
  daily: z.boolean().describe("Pull each day's records once it has ended. It needs an API key."),
  readers: z.array(z.email().max(254)).max(MAX_READERS).describe("Who gets each report by email."),
  urgentAbove: amount
    .refine((text) => !text.startsWith("-"), "must not be negative")
    .nullable()
    .describe("A gap of more than this, in its own currency, is urgent."),
  booksStartOn: day
    .nullable()
    .describe("The source's `booksStartAt`, as a day in the company's time zone. For admins."),
});
const settingsView = settingsFields.extend({
  // The source itself takes an earlier start than this form does.
  booksStartOn: z.string().nullable().describe("The source's `booksStartAt`, as a day in the company's time zone."),
  canPull: z.boolean(),
  mappings: z.int().describe("How many layouts of file it remembers."),
});

async function showSettings(ctx: Context, slug: string): Promise<z.infer<typeof settingsView>> {
  const source = await findSource(ctx, slug);
  const { daily, readers, urgentAbove } = await readSettings(ctx, source.id);
  return {
    daily,
    readers,
    urgentAbove: urgentAbove === null ? null : toDecimal(urgentAbove),
    booksStartOn: source.booksStartAt && dayOf(source.booksStartAt, (await readCompany(ctx)).timeZone),
    canPull: canPull(source),
    mappings: await countMappings(ctx, source.id),
  };
}

async function startBooksOn(tx: Transaction, { role }: Actor, source: Source, first: string | null): Promise<void> {
  if (!may(role, "admin")) throw new Refusal(403, "booksStartOn: only an admin may change it");
  const booksStartAt = first === null ? null : startOfDay(first, (await readCompany(tx)).timeZone);
  if (booksStartAt && booksStartAt > tx.now()) throw new Refusal(400, "booksStartOn: must not lie in the future");
  await tx.db.update(sources).set({ booksStartAt }).where(eq(sources.id, source.id));
}

const settings = operation("read", {
  method: "GET",
  path: "/sources/{slug}/reconciliation",
  summary: "Show how a source is reconciled",
})
  .input(bySlug)
  .output(settingsView)
  .handler(({ context: { ctx }, input }) => showSettings(ctx, input.slug));

const configure = edit("finance", {
  method: "PATCH",
  path: "/sources/{slug}/reconciliation",
  summary: "Set a source's schedule, readers, urgent amount and first day of books",
  audited: ["daily", "readers", "urgentAbove", "booksStartOn"],
  current: (tx, { slug }) => showSettings(tx, slug),
})
  .input(bySlug.extend(settingsFields.partial().shape).extend(asOpened))
  .output(settingsView)
  .handler(async ({ context: { ctx, actor }, input }) => {
    const source = await findSource(ctx, input.slug);
    const before = await readSettings(ctx, source.id);
    const { daily = before.daily, readers = before.readers, urgentAbove: given } = input;
    const urgentAbove = given === undefined ? before.urgentAbove : given === null ? null : toMicros(given);
    const after = { sourceId: source.id, daily, readers: [...new Set(readers)], urgentAbove };
    await saveSettings(ctx, after);
    if (input.booksStartOn !== undefined) await startBooksOn(ctx, actor, source, input.booksStartOn);
    return showSettings(ctx, source.slug);
  });

const forget = action("finance", {
  method: "DELETE",
  path: "/sources/{slug}/reconciliation/mappings",
  summary: "Forget how a source's files are read, so that the next one asks again",
})
  .input(bySlug)
  .output(settingsView)
  .handler(async ({ context: { ctx }, input }) => {
    await forgetMappings(ctx, (await findSource(ctx, input.slug)).id);
    return showSettings(ctx, input.slug);
  });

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
  reconciliations: { ...runOperations, settings, configure, forgetMappings: forget, calendar },
  gaps: gapOperations,
  outages: outageOperations,
};
