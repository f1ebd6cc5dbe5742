// Finds the booked movement that a record is about, where the two have different ids.
import { and, eq, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { BalanceMovement } from "@/db/formats/facts";
import type { Terms } from "@/db/formats/official";
import { movements, type Movement } from "@/db/schema/movements";
import { hasOtherMoney } from "@/lib/books/movements/load";
import { apart, rename, SAME_MOVEMENT_MS } from "@/lib/books/movements/twins";
import { best } from "@/lib/books/payments/ranking";
import type { Context, Transaction } from "@/lib/kernel/context";
import { DAY_MS } from "@/lib/kernel/durations";
import type { Staging } from "./staging";

export const within = (from: number, to: number) => sql`at >= ${new Date(from)} and at < ${new Date(to)}`;

export const allStaged = (staging: Staging, path: "id" | "series" | "formerly,series") =>
  sql`select one #>> ${sql.raw(`'{${path}}'`)} from ${staging.movements}, json_array_elements(item #> '{record,reading,movements}') one`;

/**
 * The booked movements that these records may state under another id: those booked on a person's word or from a
 * statement that was discarded, and those of a series that the records have.
 */
export async function loadUnmatched(ctx: Context, staging: Staging, sourceId: number, { from, to }: Terms) {
  const unstaged = sql`source_id = ${sourceId} and amount <> 0 and external_id not in (${allStaged(staging, "id")})`;
  const found = new Map<string, Movement>();
  for (const likely of [
    sql`not listed and ${within(from - SAME_MOVEMENT_MS, to + SAME_MOVEMENT_MS)}`,
    sql`kind <> 'conversion' and series in (${allStaged(staging, "series")})`,
    sql`series in (${allStaged(staging, "formerly,series")})`,
  ])
    for (const booked of await ctx.db.select().from(movements).where(and(unstaged, likely)))
      found.set(booked.externalId, booked);
  return new Set(found.values());
}

function takeNearest(unmatched: Set<Movement>, stated: BalanceMovement, fits: (booked: Movement) => boolean) {
  const booked = best([...unmatched].filter(fits), (one) => [-apart(one, stated), one.externalId]);
  if (booked) unmatched.delete(booked);
  return booked;
}

/** A record gives its id to a movement of the same money that nothing vouches for, and books nothing. */
export async function adopt(tx: Transaction, unmatched: Set<Movement>, stated: BalanceMovement) {
  const booked = takeNearest(
    unmatched,
    stated,
    (one) =>
      !one.listed && one.kind === stated.kind && !hasOtherMoney(one, stated) && apart(one, stated) <= SAME_MOVEMENT_MS,
  );
  if (booked) await rename(tx, booked, stated);
  return booked;
}

/** The movement of its series that a row corrects. The same money on other days is not one: it has moved again. */
export const takeCorrected = (unmatched: Set<Movement>, stated: BalanceMovement, { from, to }: Terms) =>
  takeNearest(unmatched, stated, (one) => {
    const { series, formerly } = stated;
    if (formerly && one.series === formerly.series) return apart(one, formerly) < DAY_MS;
    const isOfTheseDays = one.at.getTime() >= from && one.at.getTime() < to;
    return one.series === series && (hasOtherMoney(one, stated) || isOfTheseDays);
  });

/** Notes that a reconciliation lists these movements. Those that a pull lists depend on no statement. */
export function noteListed(tx: Transaction, run: { id: string; sourceId: number }, { origin }: Terms, ids: string[]) {
  const own = sql`jsonb_build_array(${run.id}::text)`;
  const withThis = sql`(case when listed then (listed_by::jsonb - ${run.id}::text) || ${own} else ${own} end)::json`;
  return tx.db
    .update(movements)
    .set(origin === "pull" ? { listed: true, listedBy: null, rival: null } : { listed: true, listedBy: withThis })
    .where(and(isAnyOf(movements.externalId, ids), eq(movements.sourceId, run.sourceId)));
}

export const isListedBy = (reconciliationId: string) => sql`listed_by::jsonb @> to_jsonb(${reconciliationId}::text)`;

/** Takes a reconciliation's word back. A movement that rested on it alone keeps its name, so that it is questioned. */
export function forgetListed(tx: Transaction, { id, sourceId }: { id: string; sourceId: number }) {
  const hasOthers = sql`json_array_length(listed_by) > 1`;
  const others = sql`case when ${hasOthers} then (listed_by::jsonb - ${id}::text)::json else listed_by end`;
  return tx.db
    .update(movements)
    .set({ listed: hasOthers, listedBy: others })
    .where(and(eq(movements.sourceId, sourceId), isListedBy(id)));
}
