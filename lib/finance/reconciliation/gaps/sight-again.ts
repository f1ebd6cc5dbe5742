import type { Gap } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import { loadMovements, movementKey } from "@/lib/books/booking/book-movements";
import type { Context } from "@/lib/kernel/context";
import { judge } from "../compare/judge";
import { loadOurs } from "../compare/sides";
import { describeMovementGap, isAboutMovement } from "./movement-gaps";
import { sightingOf, type Sighting } from "./sighting";

/** No change to the books mends these. */
export const FILE_GAPS = ["row_unplaced", "total_differs"] as const;

type Recheck = Sighting & { recheckOf: Gap; seen: Pick<Gap, "paymentId" | "seenRevision"> };

/** Compares each gap's own official record again with the books as they are now. */
export async function sightAgain(ctx: Context, source: Source, gaps: Gap[]): Promise<Recheck[]> {
  const idsOf = (some: Gap[]) => some.map(({ externalId }) => externalId);
  const oursFor = await loadOurs(ctx, source, idsOf(gaps));
  const movements = await loadMovements(ctx, idsOf(gaps.filter(isAboutMovement)));
  return gaps.map((gap) => {
    const { externalId, origin, official, reconciliationId, missed } = gap;
    const again = { externalId, origin, reconciliationId, missed, clears: [], recheckOf: gap };
    if (FILE_GAPS.some((kind) => kind === gap.kind))
      return { ...again, described: [gap], seen: { paymentId: null, seenRevision: null } };
    if (isAboutMovement(gap)) {
      const booked = movements.get(movementKey(source.id, externalId));
      const described = booked ? describeMovementGap(gap.kind, official, booked) : [];
      return { ...again, described, seen: { paymentId: null, seenRevision: booked?.revision ?? null } };
    }
    const ours = oursFor(externalId);
    const found = { source, externalId, official, ours, verdict: judge(source, externalId, official, ours) };
    const seen = { paymentId: ours.payment?.id ?? null, seenRevision: ours.payment?.revision ?? null };
    return { ...sightingOf(found, reconciliationId, missed), recheckOf: gap, seen };
  });
}
