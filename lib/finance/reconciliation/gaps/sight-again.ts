import type { OfficialRecord } from "@/db/formats/official";
import type { Gap } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import { loadMovements } from "@/lib/books/movements/load";
import type { Context } from "@/lib/kernel/context";
import { judge, type Verdict } from "../compare/judge";
import { loadOurs } from "../compare/sides";
import { describeMovementGap, isAboutMovement } from "./movement-gaps";
import { sightingOf, type Sighting } from "./sighting";

/** No change to the books mends these. */
export const FILE_GAPS = ["row_unplaced", "total_differs"] as const;

interface Recheck extends Sighting {
  recheckOf: Gap;
  seen: Pick<Gap, "paymentId" | "seenRevision">;
  /** Fees that a pull stated and that can now be booked. */
  pulledFees?: OfficialRecord[];
}

/**
 * A reconciliation books the fees of paid payments only, so those of a payment that was paid here later are left over.
 * A pull's need nobody's word. A file's stay a gap until a person applies them.
 */
function withFeesLeftOver(gap: Gap, verdict: Verdict): { verdict: Verdict; pulledFees?: OfficialRecord[] } {
  if (gap.origin === "pull") return { verdict, pulledFees: verdict.feeRecords };
  const wereLeftOver = gap.sides.ours?.status !== "paid" || gap.kind === "fee_differs";
  const isFeeGap = wereLeftOver && !verdict.gap && verdict.feeRecords.length > 0;
  return { verdict: isFeeGap ? { ...verdict, gap: "fee_differs" } : verdict };
}

/** Compares each gap's own official record again with the books as they are now. */
export async function sightAgain(ctx: Context, source: Source, gaps: Gap[]): Promise<Recheck[]> {
  const idsOf = (some: Gap[]) => some.map(({ externalId }) => externalId);
  const oursFor = await loadOurs(ctx, source, idsOf(gaps));
  const movements = await loadMovements(ctx, source.id, idsOf(gaps.filter(isAboutMovement)));
  return gaps.map((gap) => {
    const { externalId, origin, reconciliationId, missed } = gap;
    // What other gaps count is worked out anew when it is recorded.
    const official = { ...gap.official, counted: undefined, countedFees: undefined };
    const again = { externalId, origin, reconciliationId, missed, clears: [], recheckOf: gap };
    if (FILE_GAPS.some((kind) => kind === gap.kind))
      return { ...again, described: [gap], seen: { paymentId: null, seenRevision: null } };
    if (isAboutMovement(gap)) {
      const booked = movements.get(externalId);
      // One that has taken another id has been confirmed under that.
      const described = booked && !booked.sameAs ? describeMovementGap(gap.kind, official, booked) : [];
      return { ...again, described, seen: { paymentId: null, seenRevision: booked?.revision ?? null } };
    }
    const ours = oursFor(externalId);
    const { verdict, pulledFees } = withFeesLeftOver(gap, judge(source, externalId, official, ours));
    const found = { source, externalId, official, ours, verdict };
    const seen = { paymentId: ours.payment?.id ?? null, seenRevision: ours.payment?.revision ?? null };
    return { ...sightingOf(found, reconciliationId, missed), recheckOf: gap, seen, pulledFees };
  });
}
