// Where a provider's own records contradict what is booked for a payment or its order.
import { and, eq, or } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { gaps, type GapKind } from "@/db/schema/reconciliation";
import { sources } from "@/db/schema/sources";
import { detailsIn } from "@/lib/finance/reconciliation/gap-order";
import type { Context } from "@/lib/kernel/context";
import { termOf } from "@/lib/registers/search-terms/terms";
import type { Matcher } from "./matcher";
import type { Known } from "./trouble";

const MAX_PER_REFERENCE = 20;

export interface OpenGap {
  id: string;
  exceptionId: string;
  kind: GapKind;
  /** It is about this very payment, and not about another try for the order that never came here. */
  isOwn: boolean;
}

/** For each payment in turn. */
export async function openGapsAbout(ctx: Context, matcher: Matcher, known: Known[]): Promise<OpenGap[][]> {
  const terms = [...new Set(known.map(({ reference }) => termOf(reference ?? "")))].filter(Boolean);
  const matches = await matcher({ kinds: ["gap"], terms, asStart: false, personal: false }, MAX_PER_REFERENCE);
  const [gapIds, externalIds] = [matches.map(({ recordId }) => recordId), known.flatMap(({ ids }) => ids)];
  const rows = await ctx.db
    .select({ gap: gaps, mode: sources.mode })
    .from(gaps)
    .innerJoin(sources, eq(sources.id, gaps.sourceId))
    .where(and(eq(gaps.open, true), or(isAnyOf(gaps.id, gapIds), isAnyOf(gaps.externalId, externalIds))));
  return known.map(({ source, ids, reference }) =>
    rows.flatMap(({ gap: { id, exceptionId, kind, sourceId, externalId, official }, mode }) => {
      const isOwn = sourceId === source.id && ids.includes(externalId);
      const isOfOrder =
        kind === "missing_here" &&
        mode === source.mode &&
        reference !== null &&
        detailsIn(official).some((details) => details.reference === reference);
      return isOwn || isOfOrder ? { id, exceptionId, kind, isOwn } : [];
    }),
  );
}
