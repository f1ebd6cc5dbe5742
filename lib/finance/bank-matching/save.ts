import { sql } from "drizzle-orm";
import { arrayOf, insertMany, isAnyOf, updateMany } from "@/db/bulk";
import { toDecimal } from "@/db/micros";
import { bankLines, bankShares } from "@/db/schema/bank";
import { setArrivals } from "@/lib/books/payouts/arrivals";
import type { Context, Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { groupBy } from "@/lib/kernel/grouping";
import { bookLines, type Matched } from "./book";
import type { Judged } from "./judge";
import { queueLines } from "./queue";
import { isBookable, type Line } from "./verdict";

/** The duty that ends the reading of statements and asks for their approval. */
export const FINISH_STATEMENTS = "finish bank statements";

export async function withShares(ctx: Context, lines: Line[]): Promise<Matched[]> {
  if (lines.length === 0) return [];
  const ofLines = isAnyOf(
    bankShares.lineId,
    lines.map(({ id }) => id),
  );
  const shares = groupBy(
    await ctx.db.select().from(bankShares).where(ofLines).orderBy(bankShares.targetId),
    ({ lineId }) => lineId,
  );
  return lines.map((line) => ({ line, shares: shares.get(line.id) ?? [] }));
}

/** A match may be what another line was waiting for: a payout's twin, or the return of this very money. */
async function queueDependents(tx: Transaction, settled: Judged[]): Promise<void> {
  const amountsOf = (some: Judged[], sign: bigint) =>
    arrayOf(
      some.map(({ line }) => toDecimal(line.amount * sign)),
      "numeric",
    );
  const contenders = settled.filter(({ contends }) => contends);
  if (contenders.length > 0)
    await queueLines(tx, sql`state = 'unmatched' and amount = any(${amountsOf(contenders, 1n)})`);
  const credits = settled.filter(({ line, verdict }) => line.amount > 0n && verdict.state !== "aside");
  if (credits.length > 0)
    await queueLines(
      tx,
      sql`amount = any(${amountsOf(credits, -1n)}) and state in ('unmatched', 'aside') and decision_id is null`,
    );
  const returned = settled.flatMap(({ verdict }) =>
    verdict.state === "return" ? verdict.shares.map(({ targetId }) => targetId) : [],
  );
  if (returned.length > 0)
    await tx.db.execute(sql`
      update payable_names set fresh = true
      where target_id = any(array(select target_id from bank_shares where line_id = any(${arrayOf(returned, "uuid")})))`);
}

/** Stores verdicts on lines that have no shares, and books them together with lines whose match stands. */
export async function saveVerdicts(tx: Transaction, judged: Judged[], standing: Matched[] = []): Promise<void> {
  const fresh = judged.map(({ line, verdict: { state, note, shares, ruleId = null, decisionId = null } }) => ({
    line: { ...line, state, note, ruleId, decisionId },
    shares: shares.toSorted((a, b) => (a.targetId < b.targetId ? -1 : 1)),
  }));
  const all = [...fresh, ...standing];
  if (all.length === 0) return;
  const shares = fresh.flatMap(({ line, shares }) => shares.map((share) => ({ ...share, lineId: line.id, line })));
  await insertMany(tx.db, bankShares, shares);
  const arrivals = shares.flatMap(({ kind, targetId, amount, line: { id, accountId, bookedOn } }) =>
    kind === "payout" ? { lineId: id, payoutId: targetId, accountId, bookedOn, amount } : [],
  );
  if (arrivals.length > 0)
    await setArrivals(
      tx,
      arrivals.map(({ lineId }) => lineId),
      arrivals,
    );
  await bookLines(tx, all);
  await updateMany(
    tx.db,
    bankLines,
    all.map(({ line: { id, state, note, ruleId, decisionId, booked, revision } }) => {
      return { id, state, note, ruleId, decisionId, booked, revision, due: false };
    }),
  );
  await queueDependents(
    tx,
    judged.filter(({ line, verdict }) => verdict.state !== "unmatched" && verdict.state !== line.state),
  );

  const held = new Set(all.flatMap(({ line }) => (isBookable(line.state) && !line.isApproved ? line.statementId : [])));
  if (held.size === 0) return;
  await tx.db.execute(sql`
    update bank_statements set asks = true where id = any(${arrayOf([...held], "uuid")}) and proposal_id is null and not asks`);
  wake(tx, FINISH_STATEMENTS);
}
