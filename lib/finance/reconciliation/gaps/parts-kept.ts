// A payment's gap holds all that its record says. A record that takes its place, or outranks it, may say less.
import type { Official } from "@/db/formats/official";
import type { Gap, GapKind } from "@/db/schema/reconciliation";
import { factsOf, withFacts } from "../compare/records";
import { isTaking, lists, statesTotal } from "../compare/rows";
import { hasHealed, outranks, shows, type Sighting } from "./sighting";

export const ABOUT_THE_PAYMENT: readonly GapKind[] = [
  "missing_here",
  "status_differs",
  "currency_differs",
  "amount_differs",
];

/** The refunds and disputes of an older record that a newer one says nothing about. */
function unspoken(older: Official, newer: Official): Official | undefined {
  if (newer.statesRefunds && newer.records.length > 0) return undefined;
  if (older.origin === "pull") {
    const restated = new Set(factsOf(newer.records).map((fact) => "id" in fact && `${fact.kind}:${fact.id}`));
    const records = withFacts(older.records, (fact) =>
      "id" in fact && restated.has(`${fact.kind}:${fact.id}`) ? [] : [fact],
    );
    return { ...older, records };
  }
  if (newer.origin === "pull") return older;
  // A file is judged with the rows of all other statements, which leaves their columns of refunded amounts.
  const totalled = ({ entries }: Official) => entries.filter(statesTotal);
  const listsThemAll =
    lists(newer, "refund") && newer.entries.some(isTaking) && Math.min(newer.to, newer.asOf) >= older.asOf;
  if (totalled(older).length === 0 || totalled(newer).length > 0 || listsThemAll) return undefined;
  return { ...older, entries: totalled(older), elsewhere: undefined };
}

/** The sighting, and then one for what each record that it displaces still has to say. */
export function withPartsKept(sighting: Sighting, earlier: Gap[]): Sighting[] {
  const { externalId, described, compared } = sighting;
  if (!compared || earlier.length === 0) return [sighting];
  const outranked = described.find(
    ({ kind }) =>
      ABOUT_THE_PAYMENT.includes(kind) && earlier.some((gap) => gap.kind === kind && outranks(gap, sighting)),
  );
  const own = outranked ? compared.partsOf(outranked.official) : [];
  const restated = { ...sighting, described: [...described, ...own] };
  const isDisplaced = (gap: Gap) =>
    !gap.healed &&
    !outranks(gap, restated) &&
    (sighting.recheckOf
      ? gap.id !== sighting.recheckOf.id && ABOUT_THE_PAYMENT.includes(gap.kind) && shows(restated, gap.kind)
      : hasHealed(gap, restated) || shows(restated, gap.kind));
  const kept = earlier.flatMap((gap): Sighting[] => {
    const { kind, origin, reconciliationId, missed } = gap;
    const mayHoldParts = ABOUT_THE_PAYMENT.includes(kind) || kind === "refund_differs" || kind === "dispute_differs";
    const left = mayHoldParts && isDisplaced(gap) && unspoken(gap.official, compared.official);
    return left
      ? [{ externalId, origin, described: compared.partsOf(left), clears: [], reconciliationId, missed }]
      : [];
  });
  return [restated, ...kept];
}
