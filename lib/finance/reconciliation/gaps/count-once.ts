// Several records may show one missing refund. Each is compared with the books as the gaps before it would leave them.
import type { Claim } from "@/db/formats/claims";
import type { Gap } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { judge } from "../compare/judge";
import { loadOurs, type Ours } from "../compare/sides";
import { describeGap, kindsOf } from "./describe";
import type { Draft } from "./draft";
import { isAboutParts } from "./sighting";

const hasClaims = ({ healed, claims, official }: Gap) =>
  !healed && (Boolean(claims?.own.length) || official.counted !== undefined);

/** The provider's own record first, and then the newest. */
const byRank = (a: Gap, b: Gap): number =>
  Number(b.origin === "pull") - Number(a.origin === "pull") ||
  b.reconciliationId.localeCompare(a.reconciliationId) ||
  a.place - b.place;

/** One record's gaps of different kinds are about different refunds. */
const isOfOneRecord = (a: Gap, b: Gap): boolean =>
  a.reconciliationId === b.reconciliationId && a.kind !== b.kind && a.official.partsOnly === b.official.partsOnly;

function countInTurn(draft: Draft, source: Source, gaps: Gap[], ours: Ours): void {
  const above: { gap: Gap; claims: Claim[] }[] = [];
  for (const gap of gaps.toSorted(byRank)) {
    const { externalId } = gap;
    const others = above.filter((other) => other.claims.length > 0 && !isOfOneRecord(other.gap, gap));
    const counted = others.length > 0 ? others.flatMap(({ claims }) => claims) : undefined;
    let claims = gap.claims?.own ?? [];
    if (JSON.stringify(counted) !== JSON.stringify(gap.official.counted)) {
      const official = { ...gap.official, counted };
      const verdict = judge(source, externalId, official, ours);
      const found = { source, externalId, official, ours, verdict };
      const kind = kindsOf(verdict).find((shown) => shown === gap.kind);
      const described = kind && describeGap(kind, found);
      if (described) draft.state(described, gap, gap);
      else if (isAboutParts(gap)) {
        const holders = others.map((other) => other.gap);
        draft.giveWay(gap, holders, counted ? "Another gap of this payment counts it." : "Both sides agree.");
        const next = gap.kind.endsWith("_differs") ? verdict.gap : undefined;
        const isFree = !draft.gapsOf(externalId).some((other) => other.kind === next && !other.healed);
        if (next && (isFree || isAboutParts({ kind: next }))) draft.state(describeGap(next, found), gap);
      }
      claims = described ? (described.claims?.own ?? []) : gap.kind.endsWith("_differs") ? verdict.claims : [];
    }
    above.push({ gap, claims });
  }
}

export async function countOnce(ctx: Context, source: Source, draft: Draft, externalIds: string[]): Promise<void> {
  const shared = [...new Set(externalIds)].flatMap((externalId) => {
    const gaps = draft.gapsOf(externalId).filter(hasClaims);
    return gaps.length > 1 || gaps[0]?.official.counted ? { externalId, gaps } : [];
  });
  if (shared.length === 0) return;
  const ids = shared.map(({ externalId }) => externalId);
  const oursFor = await loadOurs(ctx, source, ids);
  for (const { externalId, gaps } of shared) countInTurn(draft, source, gaps, oursFor(externalId));
}
