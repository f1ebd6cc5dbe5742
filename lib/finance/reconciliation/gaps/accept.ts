import { sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { toMicros } from "@/db/micros";
import { exceptions } from "@/db/schema/exceptions";
import { gaps } from "@/db/schema/reconciliation";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { Refusal } from "@/lib/kernel/refusal";
import { shortHash } from "@/lib/kernel/text";
import { closeExceptions } from "@/lib/registers/exceptions/change";
import { proposalOutcome, type Grounds } from "@/lib/registers/proposals/propose";
import { subjectsWaitedOn, waitingAbout, withdrawWaiting } from "@/lib/registers/proposals/subjects";
import { matchingGaps, type GapSelection } from "./filter";

export const acceptOutcome = proposalOutcome.pick({ withdraws: true }).extend({
  count: z.int(),
  atRisk: z.array(z.object({ amount: z.string(), currency: z.string() })),
  digest: z.string().describe("Names the gaps and their differences."),
});

/** Locks them, so that none is restated before it is closed. */
async function weigh(tx: Transaction, where: SQL | undefined) {
  const rows = await tx.db.execute<{ currency: string; amount: string; count: number; hash: string }>(sql`
    with chosen as (select id, cause, amount, currency from gaps where ${where} for no key update)
    select currency, sum(amount)::text as amount, count(*)::integer, sum(hashtextextended(id || cause, 0))::text as hash
    from chosen group by 1 order by 1`);
  return {
    count: rows.reduce((sum, { count }) => sum + count, 0),
    atRisk: rows.map(({ amount, currency }) => ({ amount: formatAmount(toMicros(amount), currency), currency })),
    digest: shortHash(JSON.stringify(rows)),
  };
}

export async function acceptGaps(
  tx: Transaction,
  { userId }: Actor,
  selection: GapSelection,
  grounds: Grounds,
): Promise<z.infer<typeof acceptOutcome>> {
  const where = await matchingGaps(tx, { ...selection, status: "open" });
  await tx.db.execute(sql`set local statement_timeout = '10min'`);
  const theirs = sql`${exceptions.id} in (select exception_id from ${gaps} where ${where})`;
  const subjects = await subjectsWaitedOn(tx, theirs);
  if (grounds.preview) return { ...(await weigh(tx, where)), withdraws: await waitingAbout(tx, subjects) };

  const withdraws = await withdrawWaiting(tx, subjects, { userId, because: "The gap was accepted instead." });
  const weighed = await weigh(tx, where);
  const count = await closeExceptions(tx, theirs, { ...grounds, userId, resolution: "accepted" });
  if (grounds.digest !== undefined && (grounds.digest !== weighed.digest || count !== weighed.count))
    throw new Refusal(409, "These gaps have changed since the preview. Look again, and accept that.");
  return { ...weighed, count, withdraws };
}
