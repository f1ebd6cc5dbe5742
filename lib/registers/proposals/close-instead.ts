import { and, eq, sql, type SQL } from "drizzle-orm";
import { toMicros } from "@/db/micros";
import { exceptions } from "@/db/schema/exceptions";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { isOpen, type Closure } from "@/lib/registers/exceptions/change";
import { closePlainly } from "@/lib/registers/exceptions/triage";
import { subjectsWaitedOn, withdrawWaiting } from "./subjects";

/** What the person had before them. */
interface Seen {
  amount?: string;
  asOf?: Date;
}

const unchangedSince = (asOf: Date): SQL => sql`not exists (
  select from exception_events where exception_id = ${exceptions.id} and type = 'recurred' and at > ${asOf})`;

/** Closes exceptions with the books as they are, and withdraws the proposals that would have mended them. */
export async function closeInstead(
  tx: Transaction,
  actor: Actor,
  chosen: SQL | undefined,
  { amount, asOf, ...closure }: Omit<Closure, "userId"> & Seen,
  limit?: number,
): Promise<number> {
  const hasAmountSeen = amount === undefined ? undefined : eq(exceptions.amount, toMicros(amount));
  const where = and(chosen, hasAmountSeen, asOf && unchangedSince(asOf));
  const because = `The exception was closed instead: ${closure.reason}`;
  await withdrawWaiting(tx, await subjectsWaitedOn(tx, where), { userId: actor.userId, because });
  const count = await closePlainly(tx, actor, where, closure, limit);
  if (hasAmountSeen && (await tx.db.$count(exceptions, and(chosen, isOpen, sql`(${hasAmountSeen}) is not true`))) > 0)
    throw new Refusal(409, "The amount at risk has changed since you saw it. Look again, and close that.");
  return count;
}
