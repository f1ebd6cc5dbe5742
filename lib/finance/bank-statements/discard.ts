// Takes a wrong upload back. Its file stays, as evidence of what was booked for a while.
import { eq, sql } from "drizzle-orm";
import { bankPeriods, bankStatements } from "@/db/schema/bank";
import { effectOfLines } from "@/lib/finance/bank-matching/effect";
import { proposeIf, type Outcome } from "@/lib/finance/bank-matching/outcome";
import { lockMatching, reopenLines } from "@/lib/finance/bank-matching/queue";
import type { Actor } from "@/lib/kernel/access";
import { byId } from "@/lib/kernel/api/fields";
import { rehearse, type Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { Refusal } from "@/lib/kernel/refusal";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind, type Word } from "@/lib/registers/proposals/kind";
import type { Grounds } from "@/lib/registers/proposals/propose";
import { withdrawWaiting } from "@/lib/registers/proposals/subjects";
import { approvalSubject, describeStatement } from "./approval";
import { periodsAround, reviewOmissions } from "./omissions";
import { lockReading } from "./read-file";
import { findStatement } from "./view";
import { WATCH_ACCOUNTS } from "./watch";

/** Gives each line that another statement lists too to that one, and to an approved one if there is a choice. */
async function handOver(tx: Transaction, id: string): Promise<void> {
  await tx.db.execute(
    sql`delete from bank_repeats where period_id in (select id from bank_periods where statement_id = ${id})`,
  );
  await tx.db.execute(sql`
    with heirs as (
      select distinct on (line_id) line_id, period.id as period_id, period.statement_id
      from bank_lines line join bank_repeats on line_id = line.id join bank_periods period on period.id = bank_repeats.period_id
        join bank_statements statement on statement.id = period.statement_id
      where line.statement_id = ${id} order by line_id, approved_at is null, period.id
    ), moved as (
      delete from bank_repeats using heirs where (bank_repeats.line_id, bank_repeats.period_id) = (heirs.line_id, heirs.period_id)
    )
    update bank_lines set statement_id = heirs.statement_id, period_id = heirs.period_id, due = due or state in ('payment', 'return')
    from heirs where id = line_id`);
}

async function carryOut(tx: Transaction, id: string, { userId }: Pick<Word, "userId">) {
  await lockReading(tx);
  await lockMatching(tx);
  const { status } = await findStatement(tx, id);
  if (status === "running") throw new Refusal(409, "The statement is still being read.");
  if (status === "discarded") throw new Refusal(409, "The statement is discarded already.");
  const ofStatement = sql`statement_id = ${id}`;
  const staysApproved = sql`exists (
    select from bank_repeats join bank_periods period on period.id = bank_repeats.period_id
      join bank_statements other on other.id = period.statement_id
    where line_id = bank_lines.id and other.id <> ${id} and approved_at is not null)`;
  const effect = [
    ...(await effectOfLines(tx, sql`${ofStatement} and booked is not null and not ${staysApproved}`, -1n)),
    ...(await effectOfLines(tx, sql`${ofStatement} and booked is null and ${staysApproved}`)),
  ];
  await handOver(tx, id);
  const waiting = await tx.db.execute<{ subject: string }>(sql`
    select subject from waiting_subjects
    where (select ${ofStatement} from bank_lines where id = substring(subject from '^bank-line:(.*)$')::uuid)`);
  const subjects = [approvalSubject(id), ...waiting.map(({ subject }) => subject)];
  await withdrawWaiting(tx, subjects, { userId, because: "The statement was discarded." });
  await reopenLines(tx, ofStatement, "discarded");
  const around = await periodsAround(tx, id);
  await tx.db.delete(bankPeriods).where(eq(bankPeriods.statementId, id));
  await reviewOmissions(tx, around);
  await tx.db.update(bankStatements).set({ status: "discarded", asks: false }).where(eq(bankStatements.id, id));
  wake(tx, WATCH_ACCOUNTS);
  return effect.map(showPosting);
}

export const discardProposal = proposalKind({
  name: "bank_statement_discard",
  schema: byId,
  async describe(tx, { id }) {
    const { name, details } = await describeStatement(tx, id);
    return {
      summary: `Discard the bank statement ${name}`,
      details,
      links: [`/bank/statements/${id}`],
      subjects: [`discard-bank-statement:${id}`],
    };
  },
  carryOut: (tx, { id }, word) => carryOut(tx, id, word),
});

export async function discardStatement(tx: Transaction, actor: Actor, id: string, grounds: Grounds): Promise<Outcome> {
  // Locks that a rehearsal takes end with it.
  await lockReading(tx);
  await lockMatching(tx);
  const effect = await rehearse(tx, (inner) => carryOut(inner, id, actor));
  return proposeIf(effect.length > 0, tx, actor, discardProposal, { id }, grounds, (word) => carryOut(tx, id, word));
}
