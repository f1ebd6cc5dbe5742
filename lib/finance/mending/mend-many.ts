// What the proposals that mend many exceptions at once have in common.
import { and, type SQL } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { exceptions } from "@/db/schema/exceptions";
import { id } from "@/lib/kernel/api/fields";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { isOpen } from "@/lib/registers/exceptions/change";
import { selectExceptions, type SelectedException } from "@/lib/registers/exceptions/view";
import type { Description } from "@/lib/registers/proposals/kind";
import { exceptionSubject } from "@/lib/registers/proposals/subjects";

/** A proposal is one commit. */
export const MAX_MENDED = 5000;

/** Fixed when it is proposed, so that an approval never covers what was raised later. */
export const mendedIds = { ids: z.array(id) };

/** The first to fall due, if there are more than one proposal takes. */
export async function chooseMended(tx: Transaction, where: SQL | undefined, ifNone: string): Promise<string[]> {
  const rows = await tx.db
    .select({ id: exceptions.id })
    .from(exceptions)
    .where(where)
    .orderBy(exceptions.dueAt, exceptions.id)
    .limit(MAX_MENDED);
  if (rows.length === 0) throw new Refusal(422, ifNone);
  return rows.map((row) => row.id);
}

export async function stillOpen(tx: Transaction, ids: string[], { lock }: { lock: boolean }) {
  const query = selectExceptions(tx)
    .where(and(isAnyOf(exceptions.id, ids), isOpen))
    .orderBy(exceptions.id);
  const open: SelectedException[] = await (lock ? query.for("no key update", { of: exceptions }) : query);
  if (open.length === 0) throw new Refusal(409, "All of these exceptions are closed already.");
  return open;
}

export function describeMended(summary: string, rows: SelectedException["row"][]): Description {
  const groups = [...new Set(rows.map(({ groupId }) => groupId))];
  const count = rows.length === 1 ? "1 exception" : `${rows.length.toLocaleString("en-US")} exceptions`;
  return {
    summary: `${summary}, for ${count}`,
    links: [groups.length === 1 ? `/exceptions/groups/${groups[0]}` : "/exceptions"],
    subjects: rows.map((row) => exceptionSubject(row.id)),
  };
}
