import { eq, sql } from "drizzle-orm";
import { z } from "zod";
import { bankAccounts } from "@/db/schema/bank";
import { findHoles } from "@/lib/books/bank-accounts/holes";
import { readCoverage } from "@/lib/books/bank-accounts/standing";
import type { Context, Transaction } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";

export const bankAccountView = z.object({
  id: z.string(),
  number: z.string().describe("As its first file had it."),
  name: z.string().nullable(),
  currency: z.string(),
  balance: z.string().nullable().describe("The latest closing balance. Null if no statement has one."),
  balanceOn: z.string().nullable(),
  coveredThrough: z.string().describe("The last day of its statements."),
  missing: z
    .array(z.object({ firstDay: z.string(), lastDay: z.string(), difference: z.string().nullable() }))
    .describe("Days between its statements, and by how much the balance changed in them."),
  unmatched: z.int().describe("How many of its lines wait for a person."),
});

/** An account whose statements were all discarded is left out. */
export async function listAccounts(ctx: Context): Promise<z.infer<typeof bankAccountView>[]> {
  const counts = await ctx.db.execute<{ id: string; count: number }>(
    sql`select account_id as id, count(*)::integer from bank_lines where state = 'unmatched' group by 1`,
  );
  return (await readCoverage(ctx)).map(({ account, periods }) => {
    const spell = (amount: bigint | null = null) => (amount === null ? null : formatAmount(amount, account.currency));
    const byEnd = periods.toSorted((a, b) => a.lastDay.localeCompare(b.lastDay));
    const latest = byEnd.findLast(({ closing }) => closing !== null);
    return {
      ...account,
      balance: spell(latest?.closing),
      balanceOn: latest?.lastDay ?? null,
      coveredThrough: byEnd.at(-1)?.lastDay ?? "",
      missing: findHoles(periods).map((hole) => ({ ...hole, difference: spell(hole.difference) })),
      unmatched: counts.find(({ id }) => id === account.id)?.count ?? 0,
    };
  });
}

export const readAccount = async (ctx: Context, id: string) =>
  found(
    (await listAccounts(ctx)).find((account) => account.id === id),
    "bank account",
  );

export async function nameAccount(tx: Transaction, id: string, name: string | null): Promise<void> {
  await tx.db.update(bankAccounts).set({ name }).where(eq(bankAccounts.id, id));
}
