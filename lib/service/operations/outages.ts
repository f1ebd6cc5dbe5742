import { and, desc, eq } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { reconciliations } from "@/db/schema/reconciliation";
import { OUTAGE_CAUSES, outages } from "@/db/schema/reconciliation-outages";
import { sources } from "@/db/schema/sources";
import { listRuns, reconciliationView } from "@/lib/finance/reconciliation/runs/view";
import { sourceSlug } from "@/lib/kernel/api/fields";
import { olderThan, pageOf, paging, toPage } from "@/lib/kernel/api/paging";
import { findSource } from "@/lib/registers/sources/find";
import { operation } from "./operation";

export const outageView = z.object({
  id: z.string(),
  source: z.string(),
  cause: z.enum(OUTAGE_CAUSES),
  from: z.date(),
  to: z.date().nullable().describe("Null while it lasts."),
  reconciliation: reconciliationView.pick({ id: true, status: true, openGaps: true }).nullable(),
});

const list = operation("read", {
  method: "GET",
  path: "/outages",
  summary: "List the times in which notifications could not get in, newest first",
})
  .input(z.object({ source: sourceSlug.optional(), ...paging }))
  .output(pageOf(outageView))
  .handler(async ({ context: { ctx }, input: { source, cursor, limit } }) => {
    const ofSource = source ? eq(outages.sourceId, (await findSource(ctx, source)).id) : undefined;
    const rows = await ctx.db
      .select({ outage: outages, source: sources.slug })
      .from(outages)
      .innerJoin(sources, eq(sources.id, outages.sourceId))
      .where(and(ofSource, olderThan(outages.id, cursor)))
      .orderBy(desc(outages.id))
      .limit(limit + 1);
    const ids = rows.map(({ outage }) => outage.reconciliationId);
    const runs = await listRuns(ctx, isAnyOf(reconciliations.id, ids), { limit: limit + 1 });
    const views = rows.map(({ outage, source }) => ({
      ...outage,
      source,
      reconciliation: runs.data.find(({ id }) => id === outage.reconciliationId) ?? null,
    }));
    return toPage(views, limit, ({ id }) => id);
  });

export const outageOperations = { list };
