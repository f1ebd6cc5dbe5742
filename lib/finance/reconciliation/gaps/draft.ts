// Works out, in memory, what sightings make of a source's gaps.
import type { Gap, reconciliationGaps } from "@/db/schema/reconciliation";
import type { replacedGaps } from "@/db/schema/reconciliation-rows";
import { groupBy } from "@/lib/kernel/grouping";
import { newId } from "@/lib/kernel/ids";
import type { Described } from "./describe";
import { withoutCustomer } from "./forget";
import { withPartsKept } from "./parts-kept";
import { displaces, hasHealed, isAboutParts, outranks, shows, type Sighting } from "./sighting";

type Seer = Pick<Sighting, "reconciliationId" | "missed">;

function whyHealed(gap: Gap, { because, recheckOf }: Sighting): string {
  if (because) return because;
  if (gap.appliedAt) return "The official record was applied, and both sides agree.";
  return recheckOf
    ? "A notification arrived, and both sides agree."
    : "A later reconciliation found that both sides agree.";
}

export class Draft {
  /** The gaps that stand as they were stated just now, and why others have ended. Both by id. */
  readonly seen = new Map<string, Gap>();
  readonly healed = new Map<string, string>();
  readonly replaced: (typeof replacedGaps.$inferInsert)[] = [];
  private readonly seenBy = new Map<string, string[]>();
  private readonly stored: Map<string, Gap>;
  private readonly byPayment: Map<string, Gap[]>;

  constructor(
    private readonly sourceId: number,
    stored: Gap[],
    private readonly now: Date,
  ) {
    this.stored = new Map(stored.map((gap) => [gap.id, gap]));
    this.byPayment = groupBy(stored, ({ externalId }) => externalId);
  }

  get links(): (typeof reconciliationGaps.$inferInsert)[] {
    return [...this.seenBy].flatMap(([gapId, runs]) => runs.map((reconciliationId) => ({ reconciliationId, gapId })));
  }

  /** A payment's gaps as they are by now. */
  gapsOf(externalId: string): Gap[] {
    const asNow = (gap: Gap) => this.seen.get(gap.id) ?? (this.healed.has(gap.id) ? { ...gap, healed: true } : gap);
    return (this.byPayment.get(externalId) ?? []).map(asNow);
  }

  take(found: Sighting): void {
    const [sighting = found, ...kept] = withPartsKept(found, this.bearingOn(found));
    const earlier = this.gapsOf(sighting.externalId);
    for (const gap of this.bearingOn(sighting)) {
      if (hasHealed(gap, sighting) && !this.seen.has(gap.id)) this.healed.set(gap.id, whyHealed(gap, sighting));
      if (displaces(gap, sighting)) this.keepVersion(gap, sighting.reconciliationId);
    }
    for (const described of sighting.described) {
      const before = earlier.find(({ kind }) => kind === described.kind);
      if (isAboutParts(described)) this.state(described, sighting, this.placeFor(described, sighting, earlier));
      else if (before && outranks(before, sighting)) this.link(before, [sighting.reconciliationId]);
      else this.state(described, sighting, before);
    }
    for (const rest of kept) for (const described of rest.described) this.state(described, rest);
  }

  /** States a gap anew, or else takes the place of one of its kind that has ended, or else raises it. */
  state(described: Described, { reconciliationId, missed }: Seer, inPlaceOf?: Gap): void {
    const { externalId, kind, cause, fix, origin } = described;
    const ofItsKind = this.gapsOf(externalId).filter((gap) => gap.kind === kind);
    const ended = ofItsKind.filter(({ healed }) => healed);
    const before = inPlaceOf ?? ended.find(({ id }) => this.healed.has(id)) ?? ended[0];
    const { sourceId, now } = this;
    const unapplied = { changedAt: now, appliedAt: null, notificationId: null };
    const known = before && (this.stored.get(before.id) ?? before);
    const isSame = known && !known.healed && JSON.stringify([known.cause, known.fix]) === JSON.stringify([cause, fix]);
    const gap: Gap = known
      ? { ...known, ...described, reconciliationId, healed: false, ...(!isSame && unapplied) }
      : {
          id: newId(now),
          exceptionId: newId(now),
          sourceId,
          place: Math.max(-1, ...ofItsKind.map(({ place }) => place)) + 1,
          reconciliationId,
          missed: missed && origin === "pull" && fix !== null,
          open: true,
          healed: false,
          ...unapplied,
          ...described,
        };
    if (!known) this.byPayment.set(externalId, [...(this.byPayment.get(externalId) ?? []), gap]);
    this.healed.delete(gap.id);
    this.seen.set(gap.id, gap);
    this.link(gap, [reconciliationId]);
  }

  /** Ends a gap whose difference others hold. Its reconciliation has seen those instead. */
  giveWay(gap: Gap, others: Gap[], because: string): void {
    this.seen.delete(gap.id);
    this.healed.set(gap.id, because);
    this.seenBy.delete(gap.id);
    for (const other of others) this.link(other, [gap.reconciliationId]);
    const [stored, last] = [this.stored.get(gap.id), others.at(-1)];
    if (stored && !stored.healed && last?.origin === "file") this.keepVersion(stored, last.reconciliationId);
  }

  /** Two gaps for one payment could both be adjusted, so the one under its fuller name replaces the other. */
  private bearingOn(sighting: Sighting): Gap[] {
    const { externalId, aliases = [], clears, recheckOf } = sighting;
    const isReplaced = ({ kind }: Gap) => !recheckOf && (clears.includes(kind) || shows(sighting, kind));
    return [...this.gapsOf(externalId), ...aliases.flatMap((id) => this.gapsOf(id)).filter(isReplaced)];
  }

  /** Several records may each have a gap of one kind about refunds. A recheck keeps to its own record's. */
  private placeFor({ kind }: Described, { recheckOf, origin }: Sighting, earlier: Gap[]): Gap | undefined {
    const standing = earlier.filter((gap) => gap.kind === kind && !gap.healed);
    if (!recheckOf) return standing.find((gap) => gap.origin === origin && this.healed.has(gap.id));
    const own = earlier.find((gap) => gap.kind === kind && gap.id === recheckOf.id);
    return own ?? standing.find(({ reconciliationId }) => reconciliationId === recheckOf.reconciliationId);
  }

  private link({ id }: Gap, runs: string[]): void {
    this.seenBy.set(id, [...new Set([...(this.seenBy.get(id) ?? []), ...runs])]);
  }

  /** Either reconciliation may yet be undone, and what the other said must then stand. */
  private keepVersion({ id: gapId, reconciliationId, official }: Gap, replacedBy: string): void {
    if (reconciliationId !== replacedBy)
      this.replaced.push({ replacedBy, gapId, reconciliationId, official: withoutCustomer(official) });
  }
}
