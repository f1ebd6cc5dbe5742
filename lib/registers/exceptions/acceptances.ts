// Closing an exception about money without mending the books is a decision. It lapses, by a trigger, when the exception
// reopens or its cause goes.
import { and, eq, gt, sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { decisions } from "@/db/schema/decisions";
import { PLAIN_RESOLUTIONS } from "@/db/schema/exceptions";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { EXCEPTION_KINDS, KIND_NAMES } from "./kinds";

const MONEY_KINDS = KIND_NAMES.filter((kind) => EXCEPTION_KINDS[kind].aboutMoney);
/** The part of a time-ordered UUID that holds its time and version. */
const ID_TIME_CHARS = 15;

interface Grounds {
  userId: string;
  reason: string;
  evidence?: string | null;
  fileId?: string | null;
}

/** Records one for each exception that the person closed at that moment. */
export async function recordAcceptances(tx: Transaction, closedAt: Date, grounds: Grounds): Promise<void> {
  const { userId, reason, evidence = null, fileId = null } = grounds;
  await tx.db.execute(sql`
    insert into decisions (id, kind, mode, currency, amount, standing, revision, source_id, payment_id, invoice_id, wallet_id,
      exception_id, exception_kind, effective_at, reason, evidence, file_id, decided_by, decided_at)
    select (${newId(closedAt).slice(0, ID_TIME_CHARS)} || substr(gen_random_uuid()::text, ${ID_TIME_CHARS + 1}::integer))::uuid,
      'acceptance', coalesce(sources.mode, groups.mode), currency, amount, amount, 0, e.source_id, payment_id, invoice_id,
      wallet_id, e.id, e.kind, closed_at, ${reason}, ${evidence}, ${fileId}::uuid, closed_by, closed_at
    from exceptions e join exception_groups groups on groups.id = group_id left join sources on sources.id = e.source_id
    where status = 'closed' and closed_at = ${closedAt} and closed_by = ${userId} and not cause_gone and amount > 0
      and resolution = any(${arrayOf(PLAIN_RESOLUTIONS, "text")}) and e.kind = any(${arrayOf(MONEY_KINDS, "text")})
      and not exists (select from decisions where exception_id = e.id and kind = 'acceptance' and standing > 0 offset 0)`);
}

export async function reverseAcceptance(tx: Transaction, exceptionId: string, { userId, reason }: Grounds) {
  await tx.db
    .update(decisions)
    .set({ standing: 0n, reversedBy: userId, reversedAt: tx.now(), reversedBecause: reason })
    .where(and(eq(decisions.exceptionId, exceptionId), eq(decisions.kind, "acceptance"), gt(decisions.standing, 0n)));
}
