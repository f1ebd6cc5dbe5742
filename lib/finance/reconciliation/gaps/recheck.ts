import { and, or, sql, type SQL } from "drizzle-orm";
import { isAnyOf, updateMany } from "@/db/bulk";
import { gaps } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import { submitRecords } from "@/lib/intake/inbox/submit";
import { perProcess, transaction, type Context } from "@/lib/kernel/context";
import { idFloor } from "@/lib/kernel/ids";
import { loadSources } from "@/lib/registers/sources/find";
import { paymentNamed } from "../compare/sides";
import { MOVEMENT_GAPS } from "./movement-gaps";
import { lockGaps, recordGaps } from "./record";
import { FILE_GAPS, sightAgain } from "./sight-again";

const LOOKED_AT_PER_TURN = 2000;
const RECHECKED_AT_ONCE = 250;
const START = idFloor(new Date(0));

/** Closed by a person, and still a difference. While an adjustment stands, it follows the payment by itself. */
const isLeftAsItWas = sql`not open and not healed and not exists (
  select from decisions where exception_id = gaps.exception_id and follows and standing > 0)`;

/** Where this process's rounds stand: of all open gaps, the quicker one of those that were applied, and of closed ones. */
const cursors = perProcess(() => ({ all: START, applied: START, closed: START }));
const longRounds = perProcess(() => new Set<string>());

/** Whether there are more gaps than one turn looks at. Then one turn after a change is not enough. */
export const hasLongRounds = (ctx: Context): boolean => longRounds(ctx).size > 0;

type Changed = { id: string; sourceId: number; changed: boolean };

async function nextInRound(ctx: Context, round: "all" | "applied" | "closed", among: SQL): Promise<Changed[]> {
  const rows = await ctx.db.execute<Changed>(sql`
    select gaps.id, gaps.source_id as "sourceId",
      case when gaps.kind in ${MOVEMENT_GAPS} then gaps.seen_revision is distinct from (
        select revision from movements where external_id = gaps.external_id and source_id = gaps.source_id)
      else gaps.kind not in ${FILE_GAPS} and (payment.id, payment.revision) is distinct from (gaps.payment_id, gaps.seen_revision)
        or (gaps.claims -> 'seen' is not null
          and (gaps.claims -> 'seen')::jsonb <> coalesce((select parts::jsonb from payments where id = payment.id), 'null'))
      end as changed
    from (select * from gaps where ${among} and id > ${cursors(ctx)[round]} order by id limit ${LOOKED_AT_PER_TURN}) gaps
    left join lateral ${paymentNamed(sql`gaps.source_id`, sql`gaps.external_id`)} payment on true
    order by gaps.id`);
  if (rows.length === LOOKED_AT_PER_TURN) longRounds(ctx).add(round);
  else if (cursors(ctx)[round] === START) longRounds(ctx).delete(round);
  cursors(ctx)[round] = rows[LOOKED_AT_PER_TURN - 1]?.id ?? START;
  return rows.filter(({ changed }) => changed);
}

function recheck(ctx: Context, source: Source, ids: string[]): Promise<void> {
  return transaction(ctx, async (tx) => {
    await lockGaps(tx, source.id);
    const rows = await tx.db
      .select()
      .from(gaps)
      .where(and(isAnyOf(gaps.id, ids), or(sql`open`, isLeftAsItWas)));
    const sightings = await sightAgain(tx, source, rows);
    await recordGaps(tx, source, sightings);
    const fees = sightings.flatMap(({ pulledFees = [] }) => pulledFees);
    if (fees.length > 0) await submitRecords(tx, source, "pull", fees);
    await updateMany(
      tx.db,
      gaps,
      sightings.map(({ recheckOf, seen }) => ({ id: recheckOf.id, ...seen })),
    );
  });
}

/**
 * Compares again the open and the accepted gaps whose payments have changed. Going round them costs intake nothing, as a trigger on
 * payments would, and cannot miss a change that commits late.
 */
export async function recheckGaps(ctx: Context): Promise<boolean> {
  const changed = await nextInRound(ctx, "all", sql`open`);
  if (cursors(ctx).all !== START)
    changed.push(...(await nextInRound(ctx, "applied", sql`open and notification_id is not null`)));
  changed.push(...(await nextInRound(ctx, "closed", isLeftAsItWas)));
  if (changed.length === 0) return false;
  const sources = await loadSources(ctx, changed);
  for (const sourceId of new Set(changed.map((gap) => gap.sourceId))) {
    const ids = changed.filter((gap) => gap.sourceId === sourceId).map(({ id }) => id);
    while (ids.length > 0) await recheck(ctx, sources(sourceId), ids.splice(0, RECHECKED_AT_ONCE));
  }
  return true;
}
