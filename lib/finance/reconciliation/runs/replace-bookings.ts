// Of two reconciliations that state the same fee or payout, only the later one's word is booked.
import { and, eq, ne, sql } from "drizzle-orm";
import { arrayOf, isAnyOf, updateMany } from "@/db/bulk";
import type { OfficialRecord } from "@/db/formats/official";
import { bookings, reconciliations, replacedBookings, type Reconciliation } from "@/db/schema/reconciliation";
import { placedLines } from "@/db/schema/reconciliation-rows";
import type { Transaction } from "@/lib/kernel/context";
import { PROCESSING_FEE_ID } from "@/lib/providers/toolkit/fees";
import { withdrawWaiting } from "@/lib/registers/proposals/subjects";
import type { Staging } from "../compare/staging";
import { lockGaps } from "../gaps/record";
import { bookingsSubject } from "./bookings";

interface Restated extends Record<string, unknown> {
  id: string;
  runId: string;
  laterId: string;
  /** The ids of its fees and movements that are stated again, or null if all are. */
  some: string[] | null;
}

/**
 * A fee of nothing is never held, and is a later word all the same, so it is taken from the staged rows. So is no fee at
 * all, where a file of the same layout and period lists the payment again: that is a corrected file. A movement
 * whose id is made from its amount is stated again by one of its series and time. One that a corrected file leaves out is
 * taken back.
 */
const findRestated = (
  tx: Transaction,
  { id, sourceId, from, to }: Reconciliation,
  { official }: Staging,
  replaced: string[],
) =>
  tx.db.execute<Restated>(sql`
    with held as (
      select booking.id, reconciliation_id, released, record #>> '{reading,payment,id}' as payment, item ->> 'id' as item,
        (item ->> 'series') || ' ' || (item ->> 'at') as occasion
      from reconciliation_bookings booking
      join reconciliations runs on runs.id = reconciliation_id and runs.source_id = ${sourceId} and runs.status = 'done'
      cross join json_array_elements(coalesce(record #> '{reading,payment,facts}', record #> '{reading,movements}')) item
      where record #> '{reading,payment}' is null or item ->> 'kind' = 'fee'
    ), listed as (
      select key, fee from ${official} where in_range and kind in ('payment', 'capture') and status = 'paid'
    ), files as (
      select id, jsonb_build_array(summary -> 'layout', summary -> 'cannotCheck', lines.mapping) as form
      from reconciliations join ${placedLines} lines on lines.reconciliation_id = id
      where source_id = ${sourceId} and "from" >= ${from} and "to" <= ${to}
    ), corrected as (
      select id from files where id < ${id} and form = (select form from files where id = ${id})
    ), said as (
      select id, reconciliation_id, released, payment, item from held
      union all
      select null, ${id}::uuid, true, key, ${PROCESSING_FEE_ID} from listed where fee = 0
      union all
      select null, ${id}::uuid, true, payment, item from held
      where reconciliation_id in (select id from corrected) and payment in (select key from listed)
        or payment is null and reconciliation_id = any(${arrayOf(replaced, "uuid")})
        or reconciliation_id < ${id} and occasion in (select occasion from held where reconciliation_id = ${id})
    ), stated as (
      select *, max(reconciliation_id::text) over (partition by payment, item)::uuid as latest from said
    )
    select id, reconciliation_id as "runId", max(latest::text) as "laterId",
      case when bool_or(latest = reconciliation_id) then json_agg(item) filter (where latest <> reconciliation_id) end as "some"
    from stated where not released group by id, reconciliation_id having bool_or(latest <> reconciliation_id)`);

function without(record: OfficialRecord, ids: string[]): OfficialRecord {
  const { payment, movements } = record.reading;
  const reading = payment
    ? { payment: { ...payment, facts: payment.facts.filter((fact) => fact.kind !== "fee" || !ids.includes(fact.id)) } }
    : { movements: movements?.filter(({ id }) => !ids.includes(id)) };
  return { ...record, reading };
}

async function dropRestated(tx: Transaction, restated: Restated[]): Promise<void> {
  const among = (ids: string[]) => and(isAnyOf(bookings.id, ids), sql`not ${bookings.released}`);
  await tx.db.delete(bookings).where(among(restated.flatMap(({ id, some }) => (some ? [] : id))));
  const inPart = new Map(restated.flatMap(({ id, some }) => (some ? [[id, some] as const] : [])));
  const rows = await tx.db
    .select()
    .from(bookings)
    .where(among([...inPart.keys()]));
  await updateMany(
    tx.db,
    bookings,
    rows.map(({ id, record }) => ({ id, record: without(record, inPart.get(id) ?? []) })),
  );
}

/**
 * For a reconciliation that has just finished. Drops what the source's reconciliations hold and a later one states
 * again, and withdraws their proposals. Gives the reconciliations whose proposal that was.
 */
export async function replaceRestated(
  tx: Transaction,
  run: Reconciliation,
  staging: Staging,
  corrected: string[],
): Promise<Reconciliation[]> {
  await lockGaps(tx, run.sourceId);
  const holdsSome = sql`exists (select from ${bookings} where reconciliation_id = ${reconciliations.id})`;
  const others = await tx.db
    .select()
    .from(reconciliations)
    .where(and(eq(reconciliations.sourceId, run.sourceId), ne(reconciliations.id, run.id), holdsSome));
  if (others.length === 0) return [];

  const restated = await findRestated(tx, run, staging, corrected);
  const withdrawn = new Set<string>();
  for (const [reconciliationId, replacedBy] of new Map(restated.map(({ runId, laterId }) => [runId, laterId]))) {
    const because = "A later reconciliation states the same fees or payouts, or corrects its file.";
    if ((await withdrawWaiting(tx, [bookingsSubject(reconciliationId)], { because })).length > 0)
      withdrawn.add(reconciliationId);
    await tx.db
      .insert(replacedBookings)
      .values({ reconciliationId, replacedBy })
      .onConflictDoUpdate({ target: replacedBookings.reconciliationId, set: { replacedBy } });
  }
  await dropRestated(tx, restated);
  return others.filter(({ id }) => withdrawn.has(id));
}
