// A file is a person's word, so its transfers are booked only once a second person has approved the whole statement.
import { eq, sql } from "drizzle-orm";
import { bankStatements } from "@/db/schema/bank";
import { effectOfLines } from "@/lib/finance/bank-matching/effect";
import { lockMatching, queueLines } from "@/lib/finance/bank-matching/queue";
import type { Actor } from "@/lib/kernel/access";
import { byId } from "@/lib/kernel/api/fields";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind } from "@/lib/registers/proposals/kind";
import { propose, type Grounds, type ProposalOutcome } from "@/lib/registers/proposals/propose";
import { findStatement, readStatement } from "./view";

const MAX_PERIODS_SHOWN = 10;

export const approvalSubject = (statementId: string): string => `bank-statement:${statementId}`;

/** What the approver compares with the bank. */
export async function describeStatement(ctx: Context, id: string) {
  const { file, periods, warning } = await readStatement(ctx, id);
  const details = periods
    .slice(0, MAX_PERIODS_SHOWN)
    .map(({ number, currency, firstDay, lastDay, opening, closing }) => ({
      label: `Account ${number}`,
      value: `${firstDay} to ${lastDay}${closing === null ? "" : `, from ${opening} to ${closing} ${currency}`}`,
    }));
  return { name: file.name, details: warning ? [...details, { label: "Warning", value: warning }] : details };
}

export const statementProposal = proposalKind({
  name: "bank_statement",
  schema: byId,
  async describe(tx, { id }) {
    const { name, details } = await describeStatement(tx, id);
    const later = {
      label: "From then on",
      value: "A line of it that finds its invoice later is booked without another approval.",
    };
    return {
      summary: `Book the customers' transfers in the bank statement ${name}`,
      details: [...details, later],
      links: [`/bank/statements/${id}`],
      subjects: [approvalSubject(id)],
    };
  },
  async carryOut(tx, { id }) {
    await lockMatching(tx);
    const { status, approvedAt } = await findStatement(tx, id);
    if (status !== "done") throw new Refusal(409, `The statement is ${status}.`);
    if (approvedAt) throw new Refusal(409, "The statement is approved already.");
    await tx.db.update(bankStatements).set({ approvedAt: tx.now() }).where(eq(bankStatements.id, id));
    const ofStatement = sql`statement_id = ${id}`;
    await queueLines(tx, sql`${ofStatement} and state in ('payment', 'return')`);
    return (await effectOfLines(tx, ofStatement)).map(showPosting);
  },
});

export async function proposeStatement(
  tx: Transaction,
  actor: Actor,
  id: string,
  grounds: Grounds,
): Promise<ProposalOutcome> {
  const { fileId } = await findStatement(tx, id);
  const outcome = await propose(tx, actor, statementProposal, { id }, { ...grounds, fileId: grounds.fileId ?? fileId });
  const { proposalId } = outcome;
  if (proposalId) await tx.db.update(bankStatements).set({ proposalId, asks: false }).where(eq(bankStatements.id, id));
  return outcome;
}

const READY = sql`
  select id, uploaded_by as "userId", asks from bank_statements s
  where (status = 'running' or asks) and lines is not null
    and (select true from bank_lines where due and statement_id = s.id order by id limit 1) is null
  order by id limit 1`;

/** Ends a statement whose lines are all matched, and asks for its approval if it has something to book. */
export async function finishStatement(ctx: Context): Promise<boolean> {
  if ((await ctx.db.execute(READY)).length === 0) return false;
  return transaction(ctx, async (tx) => {
    await lockMatching(tx);
    const [ready] = await tx.db.execute<{ id: string; userId: string; asks: boolean }>(READY);
    if (!ready) return false;
    const { id, userId, asks } = ready;
    await tx.db.update(bankStatements).set({ status: "done", asks: false }).where(eq(bankStatements.id, id));
    if (asks)
      await proposeStatement(tx, { userId, role: "finance" }, id, {
        reason: "The statement lists transfers from customers.",
      });
    return true;
  });
}
