import { and, eq, inArray, sql, type SQL } from "drizzle-orm";
import { givenRows } from "@/db/bulk";
import type { Mode } from "@/db/columns";
import { toMicros } from "@/db/micros";
import { exceptionEvents, exceptions, type Exception, type Resolution } from "@/db/schema/exceptions";
import type { Context, Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { noteActedOn } from "@/lib/registers/audit/acted-on";
import { requireFile } from "@/lib/registers/files/read";
import { recordAcceptances } from "./acceptances";

type Event = typeof exceptionEvents.$inferInsert;
/** `id` and `at` are for an event that is written after what followed it. */
type EventDraft = Omit<Event, "exceptionId" | "id" | "at"> & Partial<Pick<Event, "id" | "at">>;

export const isOpen = eq(exceptions.status, "open");

/** Sets columns on the exceptions that match, and adds the event to the history of each. Gives how many. */
export async function changeExceptions(
  tx: Transaction,
  where: SQL | undefined,
  values: Partial<Exception>,
  event: EventDraft,
  limit = Number.MAX_SAFE_INTEGER,
): Promise<number> {
  const at = tx.now();
  const chosen = tx.db.select({ id: exceptions.id }).from(exceptions).where(where).limit(limit).for("no key update");
  const changed =
    Object.keys(values).length === 0
      ? chosen
      : tx.db.update(exceptions).set(values).where(inArray(exceptions.id, chosen)).returning({ id: exceptions.id });
  const { names, given } = givenRows(exceptionEvents, [{ id: newId(at), at, ...event }]);
  const rows = await tx.db.execute<{
    id: string;
    amount: string | null;
    currency: string | null;
    mode: Mode | null;
  }>(sql`
    with changed as (${changed.getSQL()}), told as (
      insert into ${exceptionEvents} (exception_id, ${sql.raw(names.join(", "))})
      select changed.id, given.* from changed, ${given}
    )
    select before.* from changed, lateral (
      select id, amount::text, currency, coalesce(
        (select mode from sources where id = exceptions.source_id),
        (select mode from exception_groups where id = exceptions.group_id)) as mode
      from exceptions where id = changed.id limit 1) before`);
  if (event.userId)
    noteActedOn(
      tx,
      rows.map(({ id, amount, currency, mode }) => ({
        recordId: id,
        amount: amount === null ? null : toMicros(amount),
        currency,
        mode,
      })),
    );
  return rows.length;
}

export interface Closure {
  userId: string;
  resolution: Resolution;
  reason: string;
  evidence?: string | null;
  fileId?: string | null;
  proposalId?: string;
}

export async function requireEvidence(ctx: Context, { evidence, fileId }: Pick<Closure, "evidence" | "fileId">) {
  if (fileId) await requireFile(ctx, fileId);
  else if (!evidence) throw new Refusal(400, "evidence: is required, as text or a link, unless fileId names a file");
}

/** Closes the open exceptions that match, on a person's word. Gives how many. */
export async function closeExceptions(tx: Transaction, where: SQL | undefined, closure: Closure, limit?: number) {
  await requireEvidence(tx, closure);
  const { userId, resolution, reason, evidence, fileId, proposalId } = closure;
  const closedAt = tx.now();
  const count = await changeExceptions(
    tx,
    and(where, isOpen),
    { status: "closed", closedAt, closedBy: userId, resolution, closedBecause: reason },
    { type: "closed", userId, resolution, note: reason, evidence, fileId, proposalId },
    limit,
  );
  await recordAcceptances(tx, closedAt, closure);
  return count;
}

/** An open exception, locked. */
export async function lockOpenException(tx: Transaction, id: string): Promise<Exception> {
  const [row] = await tx.db.select().from(exceptions).where(eq(exceptions.id, id)).for("no key update");
  if (!row) throw new Refusal(404, "There is no such exception.");
  if (row.status === "closed") throw new Refusal(409, `This exception is closed already: ${row.closedBecause}`);
  return row;
}
