import { and, eq, gt, lt, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Mode } from "@/db/columns";
import type { KeptReconciliations } from "@/db/formats/closing";
import { reconciliationGaps, reconciliations } from "@/db/schema/reconciliation";
import { sources } from "@/db/schema/sources";
import { reportFiles } from "@/lib/finance/reconciliation/reports/archive";
import { reportedGap } from "@/lib/finance/reconciliation/reports/reported-gap";
import { reportOf } from "@/lib/finance/reconciliation/reports/sign";
import { showRun } from "@/lib/finance/reconciliation/runs/view";
import { dayOf } from "@/lib/kernel/calendar/days";
import type { Period } from "@/lib/kernel/calendar/months";
import type { Context } from "@/lib/kernel/context";
import type { ZipFile } from "@/lib/kernel/exports/zip";

/** A reconciliation that nobody signed has no fixed report of its own, so the close keeps one, with its gaps. */
export async function keepReconciliations(ctx: Context, period: Period): Promise<KeptReconciliations> {
  const { id, status, from, to, signedReport } = reconciliations;
  const runs = await ctx.db
    .select({ id, signedReport })
    .from(reconciliations)
    .where(and(eq(status, "done"), lt(from, period.to), gt(to, period.from)));
  const kept: KeptReconciliations = {};
  for (const run of runs) kept[run.id] = run.signedReport ?? reportOf(await showRun(ctx, run.id));
  const unsigned = runs.flatMap((run) => (run.signedReport ? [] : run.id));
  await ctx.db.execute(sql`
    insert into kept_gaps (month, reconciliation_id, gap_id, gap)
    select ${period.month}, reconciliation_id, gap_id, ${reportedGap} from reconciliation_gaps
    where ${isAnyOf(reconciliationGaps.reconciliationId, unsigned)}`);
  return kept;
}

export async function* reconciliationFiles(
  ctx: Context,
  kept: KeptReconciliations,
  { month, mode, timeZone }: Period & { mode: Mode },
): AsyncGenerator<ZipFile> {
  const runs = await ctx.db
    .select({ run: reconciliations, slug: sources.slug })
    .from(reconciliations)
    .innerJoin(sources, eq(sources.id, reconciliations.sourceId))
    .where(and(eq(sources.mode, mode), isAnyOf(reconciliations.id, Object.keys(kept))))
    .orderBy(reconciliations.id);
  for (const { run, slug } of runs) {
    const wasSigned = run.signedReport?.json === kept[run.id]?.json;
    for await (const file of reportFiles(
      ctx,
      { ...run, signedReport: kept[run.id] ?? null },
      wasSigned ? undefined : month,
    ))
      yield { ...file, name: `reconciliations/${slug}/${dayOf(run.from, timeZone)} ${run.id}/${file.name}` };
  }
}
