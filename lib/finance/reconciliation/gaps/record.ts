import { sql } from "drizzle-orm";
import { insertMany, isAnyOf, updateMany } from "@/db/bulk";
import { lockNames } from "@/db/locks";
import { gaps, reconciliationGaps, type Gap } from "@/db/schema/reconciliation";
import { replacedGaps } from "@/db/schema/reconciliation-rows";
import type { Source } from "@/db/schema/sources";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { noEffects, writeEffects } from "@/lib/registers/effects/effects";
import type { ExceptionDraft, Healing } from "@/lib/registers/exceptions/raise";
import { readSettings } from "../settings";
import { GAP_TITLES } from "../titles";
import type { Described } from "./describe";
import { followGaps } from "./difference";
import { withoutCustomer } from "./forget";
import { displaces, hasHealed, outranks, shows, withPartsKept, type Sighting } from "./sighting";
import { isUnconfirmed } from "./unconfirmed";

const exceptionKeyOf = (gapId: string): string => `gap:${gapId}`;

/** Whoever writes a source's gaps takes this first. */
export const lockGaps = (tx: Transaction, sourceId: number): Promise<void> => lockNames(tx.db, [`gaps:${sourceId}`]);

function toException(gap: Gap, urgentAbove: bigint | null, source: Source): ExceptionDraft {
  const { id, kind, cause, amount, currency, sourceId, paymentId } = gap;
  const movesNoMoney =
    (kind === "status_differs" || kind === "missing_here") && Array.isArray(gap.fix) && gap.fix.length === 0;
  return {
    key: exceptionKeyOf(id),
    id: gap.exceptionId,
    cause,
    amount,
    currency,
    sourceId,
    paymentId,
    kind: gap.missed ? "missed_notification" : "gap",
    fault: GAP_TITLES[kind],
    severity: isUnconfirmed(source, gap)
      ? "urgent"
      : movesNoMoney
        ? "low"
        : urgentAbove !== null && amount > urgentAbove
          ? "urgent"
          : undefined,
    link: `/gaps/${id}`,
  };
}

function whyHealed(gap: Gap, { because, recheckOf }: Sighting): string {
  if (because) return because;
  if (gap.appliedAt) return "The official record was applied, and both sides agree.";
  return recheckOf
    ? "A notification arrived, and both sides agree."
    : "A later reconciliation found that both sides agree.";
}

function asNew(described: Described, sighting: Sighting, sourceId: number, now: Date): Gap {
  return {
    id: newId(now),
    exceptionId: newId(now),
    sourceId,
    reconciliationId: sighting.reconciliationId,
    missed: sighting.missed && described.origin === "pull" && described.fix !== null,
    open: true,
    healed: false,
    changedAt: now,
    appliedAt: null,
    notificationId: null,
    ...described,
  };
}

function seenAgain(known: Gap, described: Described, sighting: Sighting, now: Date): Gap {
  if (outranks(known, sighting)) return known;
  const isSame =
    !known.healed && JSON.stringify([known.cause, known.fix]) === JSON.stringify([described.cause, described.fix]);
  const unapplied = !isSame && { changedAt: now, appliedAt: null, notificationId: null };
  return { ...known, ...described, reconciliationId: sighting.reconciliationId, healed: false, ...unapplied };
}

/** Raises each gap once however often it is seen, and closes those that these sightings show to have healed. */
export async function recordGaps(tx: Transaction, source: Source, sightings: Sighting[]): Promise<void> {
  await lockGaps(tx, source.id);
  const externalIds = sightings.flatMap(({ externalId, aliases = [] }) => [externalId, ...aliases]);
  const known = new Map<string, Gap[]>();
  // Asked by id alone: while a new source's gaps pour in, the planner would sooner scan all of that source's.
  const named = await tx.db.select().from(gaps).where(isAnyOf(gaps.externalId, externalIds));
  const stored = named.filter(({ sourceId }) => sourceId === source.id);
  for (const gap of stored) known.set(gap.externalId, [...(known.get(gap.externalId) ?? []), gap]);
  // Two gaps for one payment could both be adjusted, so the one under its fuller name replaces the other.
  function gapsOf(sighting: Sighting): Gap[] {
    const { externalId, aliases = [], clears, recheckOf } = sighting;
    const isReplaced = ({ kind }: Gap) => !recheckOf && (clears.includes(kind) || shows(sighting, kind));
    return [...(known.get(externalId) ?? []), ...aliases.flatMap((id) => known.get(id) ?? []).filter(isReplaced)];
  }

  const seen = new Map<string, Gap>();
  const links: (typeof reconciliationGaps.$inferInsert)[] = [];
  const healed = new Map<string, Healing>();
  const replaced: (typeof replacedGaps.$inferInsert)[] = [];
  const now = tx.now();
  for (const sighting of sightings.flatMap((one) => withPartsKept(one, gapsOf(one)))) {
    for (const gap of gapsOf(sighting)) {
      if (hasHealed(gap, sighting))
        healed.set(gap.id, { key: exceptionKeyOf(gap.id), because: whyHealed(gap, sighting) });
      // Either reconciliation may yet be undone, and what the other said must then stand.
      if (displaces(gap, sighting) && gap.reconciliationId !== sighting.reconciliationId) {
        const { id: gapId, reconciliationId, official } = gap;
        replaced.push({
          replacedBy: sighting.reconciliationId,
          gapId,
          reconciliationId,
          official: withoutCustomer(official),
        });
      }
    }
    const earlier = known.get(sighting.externalId) ?? [];
    for (const described of sighting.described) {
      const before = earlier.find((gap) => gap.kind === described.kind);
      const gap = before ? seenAgain(before, described, sighting, now) : asNew(described, sighting, source.id, now);
      if (!before) known.set(gap.externalId, earlier.concat(gap));
      seen.set(gap.id, gap);
      links.push({ reconciliationId: sighting.reconciliationId, gapId: gap.id });
    }
  }

  const storedIds = new Set(stored.map(({ id }) => id));
  const rows = [...seen.values()];
  const [changed, added] = [rows.filter(({ id }) => storedIds.has(id)), rows.filter(({ id }) => !storedIds.has(id))];
  const gone = [...healed].filter(([id]) => !seen.has(id));
  const effects = { ...noEffects(), healed: gone.map(([, healing]) => healing) };
  if (rows.length > 0) {
    const { urgentAbove } = await readSettings(tx, source.id);
    effects.raised = rows.map((gap) => toException(gap, urgentAbove, source));
  }
  const ended = stored.filter(({ id }) => healed.has(id) && !seen.has(id)).map((gap) => ({ ...gap, healed: true }));
  await followGaps(tx, [...changed, ...ended], effects);
  await writeEffects(tx, effects);

  await insertMany(tx.db, gaps, added);
  // `open` is the trigger's to set: a person may have closed the exception since the row was read.
  await updateMany(
    tx.db,
    gaps,
    changed.map((gap) => ({ ...gap, open: undefined })),
  );
  await updateMany(
    tx.db,
    gaps,
    gone.map(([id]) => ({ id, healed: true, open: false })),
  );
  await insertMany(tx.db, replacedGaps, replaced, sql`on conflict do nothing`);
  const unsigned = sql`where not exists (select from reconciliations where id = given.reconciliation_id and signed_at is not null)`;
  await insertMany(tx.db, reconciliationGaps, links, sql`${unsigned} on conflict do nothing`);
}
