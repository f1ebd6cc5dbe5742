import { sql } from "drizzle-orm";
import { insertMany, isAnyOf, updateMany } from "@/db/bulk";
import { lockNames } from "@/db/locks";
import { gaps, reconciliationGaps, type Gap } from "@/db/schema/reconciliation";
import { replacedGaps } from "@/db/schema/reconciliation-rows";
import type { Source } from "@/db/schema/sources";
import type { Transaction } from "@/lib/kernel/context";
import { noEffects, writeEffects } from "@/lib/registers/effects/effects";
import type { ExceptionDraft } from "@/lib/registers/exceptions/raise";
import { readSettings } from "../settings";
import { GAP_TITLES } from "../titles";
import { countOnce } from "./count-once";
import { followGaps } from "./difference";
import { Draft } from "./draft";
import type { Sighting } from "./sighting";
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

/** Raises each gap once however often it is seen, and closes those that these sightings show to have healed. */
export async function recordGaps(tx: Transaction, source: Source, sightings: Sighting[]): Promise<void> {
  await lockGaps(tx, source.id);
  const externalIds = sightings.flatMap(({ externalId, aliases = [] }) => [externalId, ...aliases]);
  // Asked by id alone: while a new source's gaps pour in, the planner would sooner scan all of that source's.
  const named = await tx.db.select().from(gaps).where(isAnyOf(gaps.externalId, externalIds));
  const stored = named.filter(({ sourceId }) => sourceId === source.id);
  const draft = new Draft(source.id, stored, tx.now());
  for (const sighting of sightings) draft.take(sighting);
  await countOnce(tx, source, draft, externalIds);
  const { seen, healed, links, replaced } = draft;

  const storedIds = new Set(stored.map(({ id }) => id));
  const rows = [...seen.values()];
  const [changed, added] = [rows.filter(({ id }) => storedIds.has(id)), rows.filter(({ id }) => !storedIds.has(id))];
  const gone = [...healed].filter(([id]) => storedIds.has(id));
  const effects = { ...noEffects(), healed: gone.map(([id, because]) => ({ key: exceptionKeyOf(id), because })) };
  if (rows.length > 0) {
    const { urgentAbove } = await readSettings(tx, source.id);
    effects.raised = rows.map((gap) => toException(gap, urgentAbove, source));
  }
  const ended = stored.filter(({ id }) => healed.has(id)).map((gap) => ({ ...gap, healed: true }));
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
