// Several records may show one missing refund or wrong fee. Each is compared with the books as the gaps before it would
// leave them.
import type { Claim } from "@/db/formats/claims";
import type { Gap } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { feesCorrectedBy, judge } from "../compare/judge";
import { loadOurs, type Ours } from "../compare/sides";
import { describeGap, kindsOf, type Case } from "./describe";
import type { Draft } from "./draft";
import { ABOUT_THE_PAYMENT } from "./parts-kept";
import { isAboutParts } from "./sighting";

const isReduced = ({ official }: Gap) => official.counted !== undefined || official.countedFees !== undefined;

const correctsFees = ({ sides: { ours, official } }: Gap) =>
  Boolean(ours?.fees?.length && official?.fees) && JSON.stringify(ours?.fees) !== JSON.stringify(official?.fees);

/** A gap that 0.1.0 stored does not say what it claims. */
const mayClaim = (gap: Gap) =>
  gap.claims ? gap.claims.own.length > 0 : isAboutParts(gap) || ABOUT_THE_PAYMENT.includes(gap.kind);

const mayShare = (gap: Gap) => !gap.healed && (mayClaim(gap) || correctsFees(gap) || isReduced(gap));

/** The provider's own record first, and then the newest. */
const byRank = (a: Gap, b: Gap): number =>
  Number(b.origin === "pull") - Number(a.origin === "pull") ||
  b.reconciliationId.localeCompare(a.reconciliationId) ||
  a.place - b.place;

/** One record's gaps of different kinds are about different refunds. */
const isOfOneRecord = (a: Gap, b: Gap): boolean =>
  a.reconciliationId === b.reconciliationId && a.kind !== b.kind && a.official.partsOnly === b.official.partsOnly;

interface Holder {
  gap: Gap;
  claims: Claim[];
  fees: string[];
}

const unlessEmpty = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

/** Ends a gap of which others have left nothing. Its record may still differ in a later field. */
function giveWay(draft: Draft, gap: Gap, holders: Gap[], found: Case): void {
  draft.giveWay(gap, holders, holders.length > 0 ? "Another gap of this payment counts it." : "Both sides agree.");
  const next = gap.kind.endsWith("_differs") ? found.verdict.gap : undefined;
  const isFree = !draft.gapsOf(gap.externalId).some((other) => other.kind === next && !other.healed);
  if (next && (isFree || isAboutParts({ kind: next }))) draft.state(describeGap(next, found), gap);
}

function countInTurn(draft: Draft, source: Source, gaps: Gap[], ours: Ours): void {
  const above: Holder[] = [];
  for (const gap of gaps.toSorted(byRank)) {
    const { externalId } = gap;
    const isHeld = (other: Holder) => other.claims.length > 0 || other.fees.length > 0;
    const others = above.filter((other) => isHeld(other) && !isOfOneRecord(other.gap, gap));
    const counted = unlessEmpty(others.flatMap(({ claims }) => claims));
    const countedFees = unlessEmpty(others.flatMap(({ fees }) => fees));
    const official = { ...gap.official, counted, countedFees };
    const verdict = judge(source, externalId, official, ours);
    const found = { source, externalId, official, ours, verdict };
    const kind = kindsOf(verdict).find((shown) => shown === gap.kind);
    const described = kind && describeGap(kind, found);
    const holdsVerdict = kind ? kind === verdict.gap : gap.kind.endsWith("_differs") && verdict.gap !== undefined;
    let claims = (gap.claims ?? described?.claims)?.own ?? [];
    if (JSON.stringify([counted, countedFees]) !== JSON.stringify([gap.official.counted, gap.official.countedFees])) {
      const holders = others.map((other) => other.gap);
      if (described) draft.state(described, gap, gap);
      else if (isAboutParts(gap) || gap.kind === "fee_differs") giveWay(draft, gap, holders, found);
      claims = described ? (described.claims?.own ?? []) : gap.kind.endsWith("_differs") ? verdict.claims : [];
    }
    above.push({ gap, claims, fees: holdsVerdict ? feesCorrectedBy(verdict, ours) : [] });
  }
}

export async function countOnce(ctx: Context, source: Source, draft: Draft, externalIds: string[]): Promise<void> {
  const shared = [...new Set(externalIds)].flatMap((externalId) => {
    const gaps = draft.gapsOf(externalId).filter(mayShare);
    return gaps.length > 1 || gaps.some(isReduced) ? { externalId, gaps } : [];
  });
  if (shared.length === 0) return;
  const ids = shared.map(({ externalId }) => externalId);
  const oursFor = await loadOurs(ctx, source, ids);
  for (const { externalId, gaps } of shared) countInTurn(draft, source, gaps, oursFor(externalId));
}
