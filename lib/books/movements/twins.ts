// An event, a pull, each layout of statement and a person may all have their own id for one payout or fee.
// It is booked under one, and each of the others points to that. It has at most one id of each way.
import { and, eq, isNotNull, or, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { BalanceMovement } from "@/db/formats/facts";
import { movements, type Movement } from "@/db/schema/movements";
import { payouts } from "@/db/schema/payouts";
import type { Context, Transaction } from "@/lib/kernel/context";
import { DAY_MS } from "@/lib/kernel/durations";
import { groupBy } from "@/lib/kernel/grouping";
import { hasOtherMoney, loadMovements } from "./load";

/** A bank and a provider may date one payout this far apart. */
export const SAME_MOVEMENT_MS = 5 * DAY_MS;

/** The `way` of what release 0.1.0 booked from Adyen's reports. */
const INHERITED = "0.1.0";

export interface Identified {
  booked: Movement;
  /** It is booked under another id, and nothing records yet that the two are one. */
  isNewTwin: boolean;
}

export const apart = ({ at }: Movement, stated: { at: number }): number => Math.abs(at.getTime() - stated.at);

function isAlike(booked: Movement, stated: BalanceMovement): boolean {
  if (booked.kind !== stated.kind) return false;
  const isSameMoney = !hasOtherMoney(booked, stated);
  if (stated.kind === "conversion")
    return (booked.series ?? booked.externalId) === stated.series && (isSameMoney || apart(booked, stated) === 0);
  // That release gave this layout's rows the ids that it gives now, so another id is another row.
  if (stated.formerly && booked.way === INHERITED) return false;
  // Equal fees on successive days are common, and equal payouts are not.
  const mayDiffer = stated.kind === "payout" || !booked.listed ? SAME_MOVEMENT_MS : DAY_MS - 1;
  return isSameMoney && apart(booked, stated) <= mayDiffer;
}

/** By the id of each stated payout that the provider names, the movement that is booked for it. */
async function bookedForPayouts(ctx: Context, sourceId: number, stated: BalanceMovement[]) {
  const names = stated.flatMap(({ payout }) => payout?.id ?? []);
  const named = and(isAnyOf(payouts.externalId, names), eq(payouts.sourceId, sourceId));
  const rows = names.length > 0 ? await ctx.db.select().from(payouts).where(named) : [];
  return new Map(
    stated.flatMap(({ id, payout }) => {
      const row = rows.find(({ externalId }) => externalId === payout?.id);
      const movementId = payout?.returned ? row?.returnId : row?.movementId;
      return movementId ? [[id, movementId] as const] : [];
    }),
  );
}

/** The movements that were booked another way, could be one of these, and have no id of this way yet. */
function loadCandidates(ctx: Context, sourceId: number, way: string | null, stated: BalanceMovement[], ids: string[]) {
  const plain = stated.filter(({ kind }) => kind !== "conversion");
  const times = plain.map(({ at }) => at).sort((a, b) => a - b);
  const [first = 0, last = 0] = [times[0], times.at(-1)];
  const { amount, series, externalId } = movements;
  const amounts = plain.map((one) => one.amount);
  const conversions = stated.flatMap((one) => (one.kind === "conversion" && one.series) || []);
  const isNear = sql`kind <> 'conversion' and source_id = ${sourceId} and ${isAnyOf(amount, amounts)}
    and at between ${new Date(first - SAME_MOVEMENT_MS)} and ${new Date(last + SAME_MOVEMENT_MS)}`;
  return ctx.db
    .select()
    .from(movements)
    .where(
      sql`${or(isNear, and(isNotNull(series), isAnyOf(series, conversions)), isAnyOf(externalId, [...ids, ...conversions]))}
        and source_id + 0 = ${sourceId} and amount <> 0 and way is distinct from ${way}::text
        and not exists (
          select from movements other where other.same_as = movements.external_id
            and other.source_id = movements.source_id and other.way is not distinct from ${way}::text)`,
    );
}

/** Finds the booked movement that each stated one is about, by the stated id. It changes nothing. */
export async function identify(ctx: Context, sourceId: number, stated: BalanceMovement[]) {
  const ids = stated.map(({ id }) => id);
  const own = await loadMovements(ctx, sourceId, ids);
  const pointedTo = [...own.values()].flatMap(({ sameAs }) => sameAs ?? []);
  const twins = await loadMovements(ctx, sourceId, pointedTo);
  const identified = new Map<string, Identified>();
  for (const [id, row] of own) identified.set(id, { booked: twins.get(row.sameAs ?? "") ?? row, isNewTwin: false });

  const unknown = stated.filter(({ id }) => !own.has(id));
  // One that is stated under its own id as well is no other's twin.
  const taken = new Set(own.keys());
  for (const [way, ofThisWay] of groupBy(unknown, (one) => one.way ?? null)) {
    const named = await bookedForPayouts(ctx, sourceId, ofThisWay);
    const candidates = await loadCandidates(ctx, sourceId, way, ofThisWay, [...named.values()]);
    const pairs = ofThisWay.flatMap((one) => {
      const name = named.get(one.id);
      const fits = (booked: Movement) => (name ? booked.externalId === name : isAlike(booked, one));
      return candidates.filter(fits).map((booked) => ({ one, booked, distance: name ? -1 : apart(booked, one) }));
    });
    for (const { one, booked } of pairs.sort((a, b) => a.distance - b.distance)) {
      if (identified.has(one.id) || taken.has(booked.externalId)) continue;
      identified.set(one.id, { booked, isNewTwin: true });
      taken.add(booked.externalId);
    }
  }
  return identified;
}

export const restate = (tx: Transaction, { externalId, sourceId }: Movement, change: Partial<Movement>) =>
  tx.db
    .update(movements)
    .set(change)
    .where(and(eq(movements.externalId, externalId), eq(movements.sourceId, sourceId)));

/** Gives a booked movement the stated id, and books nothing. */
export async function rename(tx: Transaction, booked: Movement, stated: BalanceMovement): Promise<Movement> {
  const { sourceId, externalId: old } = booked;
  const { id, series = null, way = null } = stated;
  const change = { externalId: id, series, way, at: new Date(stated.at) };
  await restate(tx, booked, change);
  await tx.db
    .update(movements)
    .set({ sameAs: id })
    .where(and(eq(movements.sameAs, old), eq(movements.sourceId, sourceId)));
  // The old id has had its transfer. If it is of the same way, a record that comes under it is another movement.
  const left = { amount: 0n, revision: booked.revision + 1, listedBy: null, earlier: null, rival: null };
  await tx.db.insert(movements).values({ ...booked, ...left, sameAs: booked.way === way ? null : id });
  const renamed = (column: string) => sql`case ${sql.raw(column)} when ${old} then ${id} else ${sql.raw(column)} end`;
  await tx.db
    .update(payouts)
    .set({ externalId: renamed("external_id"), movementId: renamed("movement_id"), returnId: renamed("return_id") })
    .where(and(eq(payouts.sourceId, sourceId), or(eq(payouts.movementId, old), eq(payouts.returnId, old))));
  return { ...booked, ...change };
}

/** Records that a stated movement is a booked one, and gives that as it then is. The provider's own id prevails. */
export async function join(tx: Transaction, booked: Movement, stated: BalanceMovement): Promise<Movement> {
  if (!stated.way) return rename(tx, booked, stated);
  const pointer = { externalId: stated.id, way: stated.way, sameAs: booked.externalId, at: new Date(stated.at) };
  const empty = { amount: 0n, revision: 0, listed: true, listedBy: null, series: null, earlier: null, rival: null };
  await tx.db.insert(movements).values({ ...booked, ...pointer, ...empty });
  return booked;
}
