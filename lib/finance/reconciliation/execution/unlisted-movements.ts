// Raises the booked payouts, fees and other movements that no official record vouches for.
import { and, eq, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { EarlierFigure } from "@/db/formats/movements";
import type { Terms } from "@/db/formats/official";
import { movements, type Movement } from "@/db/schema/movements";
import { reconciliations } from "@/db/schema/reconciliation";
import { isHistory } from "@/lib/books/payments/change";
import { transaction, type Context } from "@/lib/kernel/context";
import { horizonOf } from "../compare/horizon";
import { allStaged, isListedBy, within } from "../compare/match-movements";
import { stagingOf } from "../compare/staging";
import { absenceOf, movementSighting } from "../gaps/movement-gaps";
import { recordGaps } from "../gaps/record";
import { renewLease, type Job } from "../runs/lease";

const BATCH_ROWS = 500;

interface Known {
  /** The reconciliations whose files this one's replaces. */
  corrected: string[];
  /** The movements that these records list under another id. */
  listed: Set<string>;
}

/**
 * A movement that another statement listed is not missing from this one, since one day may have several batches,
 * unless this one corrects that statement. The provider's API lists them all.
 */
async function loadUnlisted(ctx: Context, { run, source, leaseId }: Job, terms: Terms, { corrected, listed }: Known) {
  const isDue = sql`${isAnyOf(movements.kind, terms.lists ?? [])} and ${within(terms.from, horizonOf(terms))} and at < ${run.to}`;
  const isStaged =
    run.undoing === "discard" ? sql`false` : sql`external_id in (${allStaged(stagingOf(leaseId), "id")})`;
  const restedOnThis = sql`${isListedBy(run.id)} or earlier::jsonb @> ${JSON.stringify([{ listedBy: [run.id] }])}::text::jsonb`;
  const isLeftOut =
    corrected.length > 0 ? sql`listed_by::jsonb <@ ${JSON.stringify(corrected)}::text::jsonb` : sql`false`;
  const rows = await ctx.db
    .select()
    .from(movements)
    .where(
      sql`source_id = ${source.id} and kind <> 'conversion' and (amount <> 0 or (not listed and earlier is not null)) and not ${isStaged}
        and (${terms.origin === "pull" ? isDue : sql`${isLeftOut} or (not listed and (${isDue} or ${restedOnThis}))`})`,
    )
    .orderBy(movements.at, movements.externalId);
  return rows.filter(({ externalId, at }) => !listed.has(externalId) && !isHistory(source, at));
}

/** An entry by hand and the one that undid it need no record. */
function undoneAmong(unlisted: Movement[]): Set<Movement> {
  const undone = new Set<Movement>();
  const byHand = unlisted.filter(({ listed, earlier }) => !listed && !earlier?.length);
  for (const entry of byHand) {
    const undoes = (other: Movement) =>
      !undone.has(other) &&
      other.kind === entry.kind &&
      other.currency === entry.currency &&
      other.amount === -entry.amount;
    const opposite = undone.has(entry) ? undefined : byHand.find(undoes);
    if (opposite) undone.add(entry).add(opposite);
  }
  return undone;
}

/** Gives, for a movement that was corrected, the last figure before that which a record still vouches for. */
async function loadFallbacks(ctx: Context, unlisted: Movement[], { origin }: Terms, { corrected }: Known) {
  const runIds = unlisted.flatMap(({ earlier }) => earlier?.flatMap(({ listedBy }) => listedBy ?? []) ?? []);
  const runs = await ctx.db
    .select({ id: reconciliations.id })
    .from(reconciliations)
    .where(and(isAnyOf(reconciliations.id, runIds), eq(reconciliations.status, "done")));
  const standing = new Set(runs.map(({ id }) => id).filter((id) => !corrected.includes(id)));
  const stands = ({ listedBy }: EarlierFigure) => listedBy === null || listedBy.some((id) => standing.has(id));
  return ({ earlier }: Movement) => (origin === "pull" ? undefined : earlier?.findLast(stands));
}

export async function raiseUnlisted(
  ctx: Context,
  job: Job,
  terms: Terms,
  known: Known = { corrected: [], listed: new Set() },
): Promise<void> {
  const unlisted = await loadUnlisted(ctx, job, terms, known);
  if (unlisted.length === 0) return;
  const undone = undoneAmong(unlisted);
  const fallbackOf = await loadFallbacks(ctx, unlisted, terms, known);
  const all = unlisted.map((booked) => {
    const found = { kind: "movement_unlisted", record: absenceOf(booked, fallbackOf(booked)) } as const;
    return movementSighting(job.run.id, terms, booked, undone.has(booked) ? undefined : found);
  });
  job.tally.addGaps(all);
  while (all.length > 0) {
    const sightings = all.splice(0, BATCH_ROWS);
    await transaction(ctx, async (tx) => {
      await renewLease(tx, job);
      await recordGaps(tx, job.source, sightings);
    });
  }
}
