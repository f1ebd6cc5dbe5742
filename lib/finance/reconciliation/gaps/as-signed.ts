import { and, eq } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { toMicros } from "@/db/micros";
import { RESOLUTIONS } from "@/db/schema/exceptions";
import { reconciliationGaps } from "@/db/schema/reconciliation";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import type { GapView } from "./view";

/** The gaps as this reconciliation lists them: once it is signed, as they stood then. */
export async function asSigned(ctx: Context, reconciliationId: string, views: GapView[]): Promise<GapView[]> {
  const ids = views.map(({ id }) => id);
  const rows = await ctx.db
    .select()
    .from(reconciliationGaps)
    .where(and(eq(reconciliationGaps.reconciliationId, reconciliationId), isAnyOf(reconciliationGaps.gapId, ids)));
  const signedById = new Map(rows.map(({ gapId, signed }) => [gapId, signed]));
  return views.map((view) => {
    const signed = signedById.get(view.id);
    if (!signed) return view;
    const { cause, currency, ours, official, closedBecause, origin = view.origin, lines = view.lines } = signed;
    const resolution = RESOLUTIONS.find((known) => known === signed.resolution) ?? null;
    return {
      ...view,
      cause,
      currency,
      ours,
      official,
      origin,
      lines,
      reconciliationId,
      at: new Date(signed.at ?? view.at),
      amount: formatAmount(toMicros(signed.amount), currency),
      status: "closed",
      canApply: false,
      proposed: false,
      exception: { ...view.exception, resolution, closedBecause },
    };
  });
}
