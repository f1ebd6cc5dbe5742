import { and, desc, eq, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { BANK_FORMATS } from "@/db/formats/bank";
import { LINE_STATES } from "@/db/formats/words";
import { proposals } from "@/db/schema/approvals";
import { bankAccounts, bankPeriods, bankStatements, STATEMENT_STATUSES, type BankStatement } from "@/db/schema/bank";
import { files } from "@/db/schema/files";
import { users } from "@/db/schema/people";
import { id, person } from "@/lib/kernel/api/fields";
import { olderThan, paging, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import { fileView } from "@/lib/registers/files/read";

export const statementView = z.object({
  id: z.string(),
  status: z.enum(STATEMENT_STATUSES).describe("It is `running` until its lines are read and matched."),
  error: z.string().nullable().describe("Why it failed. Nothing of such a file is taken in."),
  question: z.string().nullable().describe("The part of a mapping that may settle the error."),
  warning: z.string().nullable(),
  format: z.enum(BANK_FORMATS).nullable(),
  file: fileView,
  periods: z.array(
    z.object({
      accountId: z.string(),
      number: z.string(),
      currency: z.string(),
      firstDay: z.string(),
      lastDay: z.string(),
      opening: z.string().nullable(),
      closing: z.string().nullable(),
    }),
  ),
  lines: z.int().nullable().describe("How many it lists."),
  added: z.int().nullable().describe("How many of those no earlier statement had."),
  approval: z
    .enum(["not_needed", "pending", "declined", "approved"])
    .describe("`not_needed` while it has no transfer to book. `declined` includes withdrawn."),
  proposalId: z.string().nullable(),
  uploadedBy: person,
  createdAt: z.date(),
});

export const statementDetail = statementView.extend({
  states: z
    .partialRecord(z.enum(LINE_STATES), z.int())
    .describe("How many of the lines that it lists are in each state."),
});

export const statementQuery = z.object({
  account: id.optional(),
  status: z.enum(STATEMENT_STATUSES).optional(),
  ...paging,
});

export async function findStatement(ctx: Context, statementId: string): Promise<BankStatement> {
  const [statement] = await ctx.db.select().from(bankStatements).where(eq(bankStatements.id, statementId));
  return found(statement, "statement");
}

function approvalOf({ approvedAt, asks, status }: BankStatement, proposal: string | null) {
  if (approvedAt) return "approved";
  if (status === "discarded") return "not_needed";
  return asks || proposal === "pending" ? "pending" : proposal ? "declined" : "not_needed";
}

async function selectStatements(
  ctx: Context,
  where: SQL | undefined,
  limit: number,
): Promise<z.infer<typeof statementView>[]> {
  const rows = await ctx.db
    .select({ statement: bankStatements, file: files, uploadedBy: users, proposal: proposals.status })
    .from(bankStatements)
    .innerJoin(files, eq(files.id, bankStatements.fileId))
    .innerJoin(users, eq(users.id, bankStatements.uploadedBy))
    .leftJoin(proposals, eq(proposals.id, bankStatements.proposalId))
    .where(where)
    .orderBy(desc(bankStatements.id))
    .limit(limit);
  const periods = await ctx.db
    .select({ period: bankPeriods, number: bankAccounts.number, currency: bankAccounts.currency })
    .from(bankPeriods)
    .innerJoin(bankAccounts, eq(bankAccounts.id, bankPeriods.accountId))
    .where(
      isAnyOf(
        bankPeriods.statementId,
        rows.map(({ statement }) => statement.id),
      ),
    )
    .orderBy(bankPeriods.id);
  const periodsOf = groupBy(periods, ({ period }) => period.statementId);
  return rows.map(({ statement, file, uploadedBy: { id, email, name }, proposal }) => ({
    ...statement,
    file,
    uploadedBy: { id, email, name },
    approval: approvalOf(statement, proposal),
    periods: (periodsOf.get(statement.id) ?? []).map(({ period, number, currency }) => ({
      ...period,
      number,
      currency,
      opening: period.opening === null ? null : formatAmount(period.opening, currency),
      closing: period.closing === null ? null : formatAmount(period.closing, currency),
    })),
  }));
}

export async function listStatements(ctx: Context, { account, status, cursor, limit }: z.infer<typeof statementQuery>) {
  const where = and(
    account
      ? sql`${bankStatements.id} in (select statement_id from bank_periods where account_id = ${account})`
      : undefined,
    status && eq(bankStatements.status, status),
    olderThan(bankStatements.id, cursor),
  );
  return toPage(await selectStatements(ctx, where, limit + 1), limit, (row) => row.id);
}

export const readStatement = async (ctx: Context, statementId: string) =>
  found((await selectStatements(ctx, eq(bankStatements.id, statementId), 1))[0], "statement");

export async function readStatementDetail(ctx: Context, statementId: string): Promise<z.infer<typeof statementDetail>> {
  const statement = await readStatement(ctx, statementId);
  // Counting a large statement again at each look would slow down its matching.
  if (statement.status !== "done") return { ...statement, states: {} };
  const counts = await ctx.db.execute<{ state: string; count: number }>(sql`
    select state, count(*)::integer from (
      select id, state from bank_lines where statement_id = ${statementId}
      union
      select line.id, state from bank_periods period join bank_repeats on bank_repeats.period_id = period.id
        join bank_lines line on line.id = line_id where period.statement_id = ${statementId}
    ) listed group by state`);
  return { ...statement, states: Object.fromEntries(counts.map(({ state, count }) => [state, count])) };
}
