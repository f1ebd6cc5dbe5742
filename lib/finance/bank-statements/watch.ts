// Raises what is missing between statements, and money that nobody has placed or approved.
import { sql } from "drizzle-orm";
import { toMicros } from "@/db/micros";
import type { BankAccount } from "@/db/schema/bank";
import { findHoles, type Hole } from "@/lib/books/bank-accounts/holes";
import { readCoverage } from "@/lib/books/bank-accounts/standing";
import { transaction, type Context } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { idFloor } from "@/lib/kernel/ids";
import { spellAmount } from "@/lib/kernel/money/amount";
import type { ExceptionDraft } from "@/lib/registers/exceptions/raise";
import { raiseOnly } from "@/lib/registers/exceptions/raise-only";

export const WATCH_ACCOUNTS = "watch bank accounts";
/** Finance has this long to place a credit before it becomes an exception. */
const GRACE_DAYS = 3;

const nameOf = ({ name, number, currency }: BankAccount): string => `${name ?? number} (${currency})`;

function holeDraft(account: BankAccount, { firstDay, lastDay, difference }: Hole): ExceptionDraft {
  const days = firstDay === lastDay ? firstDay : `${firstDay} to ${lastDay}`;
  const change =
    difference === null
      ? ""
      : ` Its balance changed by ${spellAmount(difference, account.currency)} that no line explains.`;
  return {
    key: `bank-days:${account.id}:${firstDay}`,
    kind: "bank_days_missing",
    cause: `The statements of the account ${nameOf(account)} do not cover ${days} in full.${change}`,
    fault: "Days are missing between two bank statements.",
    amount: difference ?? undefined,
    currency: account.currency,
    mode: "live",
    link: `/bank/statements?account=${account.id}`,
  };
}

async function findTrouble(ctx: Context): Promise<ExceptionDraft[]> {
  const coverage = await readCoverage(ctx);
  if (coverage.length === 0) return [];
  const waiting = await ctx.db.execute<{ accountId: string; count: number; amount: string }>(sql`
    select account_id as "accountId", count(*)::integer, sum(abs(amount)) as amount from bank_lines
    where state = 'unmatched' and id < ${idFloor(later(ctx.now(), -GRACE_DAYS * DAY_MS))} group by 1`);
  const uploaders = await ctx.db.execute<{ accountId: string; ownerId: string }>(sql`
    select distinct on (account_id) account_id as "accountId", uploaded_by as "ownerId"
    from bank_periods join bank_statements statement on statement.id = statement_id order by account_id, statement.id desc`);
  return coverage.flatMap(({ account, periods }) => {
    const unmatched = waiting
      .filter(({ accountId }) => accountId === account.id)
      .map(({ count, amount }): ExceptionDraft => ({
        key: `bank-unmatched:${account.id}`,
        kind: "bank_lines_unmatched",
        cause: `${count} ${count === 1 ? "line" : "lines"} of the account ${nameOf(account)} ${count === 1 ? "has" : "have"} been neither matched nor set aside for over ${GRACE_DAYS} days. Customers' money among them is not in the books.`,
        fault: "Bank lines are waiting to be matched.",
        amount: toMicros(amount),
        currency: account.currency,
        mode: "live",
        link: `/bank/lines?state=unmatched&account=${account.id}`,
      }));
    const ownerId = uploaders.find(({ accountId }) => accountId === account.id)?.ownerId;
    return [...findHoles(periods).map((hole) => holeDraft(account, hole)), ...unmatched].map((draft) => ({
      ...draft,
      ownerId,
    }));
  });
}

/** A statement that was declined, or that nobody looks at, keeps customers' money out of the books. */
async function findUnapproved(ctx: Context): Promise<ExceptionDraft[]> {
  const rows = await ctx.db.execute<Record<"id" | "ownerId" | "currency" | "amount", string>>(sql`
    select statement.id, uploaded_by as "ownerId", held.* from bank_statements statement, lateral (
      select currency, sum(abs(amount)) as amount from bank_lines join bank_accounts account on account.id = account_id
      where statement_id = statement.id and state in ('payment', 'return') group by 1) held
    where status = 'done' and approved_at is null and (asks or proposal_id is not null)
      and created_at < ${later(ctx.now(), -GRACE_DAYS * DAY_MS)}`);
  return rows.map(({ id, ownerId, currency, amount }) => ({
    key: `bank-unapproved:${id}:${currency}`,
    kind: "bank_statement_unapproved",
    cause: `Transfers of ${spellAmount(toMicros(amount), currency)} are not in the books, since nobody has approved their statement.`,
    fault: "A bank statement is not approved.",
    amount: toMicros(amount),
    currency,
    mode: "live",
    ownerId,
    link: `/bank/statements/${id}`,
  }));
}

function whyEnded(key: string): string {
  if (key.startsWith("bank-days")) return "The statements now follow each other.";
  return key.startsWith("bank-unmatched") ? "The lines were matched or set aside." : "No transfer waits for it now.";
}

export async function watchAccounts(ctx: Context): Promise<boolean> {
  const [any] = await ctx.db.execute(sql`select 1 from bank_accounts limit 1`);
  if (!any) return false;
  await transaction(ctx, async (tx) => {
    const drafts = [...(await findTrouble(tx)), ...(await findUnapproved(tx))];
    await raiseOnly(tx, "bank-", drafts, whyEnded);
  });
  return false;
}
