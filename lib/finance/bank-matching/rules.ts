// Rules set aside lines that are none of these books' business, such as interest or a tax refund.
import { and, count, desc, eq, isNotNull, sql } from "drizzle-orm";
import { z } from "zod";
import { bankLines, bankRules, type BankRule } from "@/db/schema/bank";
import { accountKey } from "@/lib/books/bank-accounts/number";
import { may, type Actor } from "@/lib/kernel/access";
import { reason } from "@/lib/kernel/api/fields";
import type { Context, Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { found, Refusal } from "@/lib/kernel/refusal";
import { plainWord } from "@/lib/kernel/tables/sheet";
import { lockMatching, queueLines } from "./queue";
import type { Line } from "./verdict";

const MAX_RULES = 500;

const piece = z
  .string()
  .trim()
  .max(200)
  .refine((text) => plainWord(text).length >= 3, "must have at least three letters or digits");

export const ruleInput = z.object({
  direction: z.enum(["credit", "debit"]),
  text: piece.optional().describe("The line's text holds this. Case, accents, spaces and punctuation do not count."),
  name: piece.optional().describe("The other party's name holds this."),
  counterAccount: piece.optional().describe("The other party's account."),
  reason,
});

export const ruleView = z.object({
  id: z.string(),
  direction: z.enum(["credit", "debit"]),
  text: z.string().nullable(),
  name: z.string().nullable(),
  counterAccount: z.string().nullable(),
  reason: z.string(),
  lines: z.int().describe("How many lines it has set aside."),
  createdAt: z.date(),
});

type Conditions = Pick<BankRule, "direction" | "text" | "name" | "counterAccount">;

/** Gives the first rule that a line meets. */
export async function loadRules(ctx: Context): Promise<(line: Line) => BankRule | undefined> {
  const rules = await ctx.db.select().from(bankRules).orderBy(bankRules.id);
  const plain = rules.map((rule) => ({
    rule,
    text: plainWord(rule.text ?? ""),
    name: plainWord(rule.name ?? ""),
    account: rule.counterAccount && accountKey(rule.counterAccount),
  }));
  return (line) => {
    const ours = plain.filter(({ rule }) => (rule.direction === "credit") === line.amount > 0n);
    if (ours.length === 0) return undefined;
    const [text, name, account] = [
      plainWord(line.text),
      plainWord(line.name ?? ""),
      accountKey(line.counterAccount ?? ""),
    ];
    return ours.find(
      (each) => text.includes(each.text) && name.includes(each.name) && (each.account ?? account) === account,
    )?.rule;
  };
}

export async function listRules(ctx: Context, { role }: Actor): Promise<z.infer<typeof ruleView>[]> {
  const rules = await ctx.db.select().from(bankRules).orderBy(desc(bankRules.id));
  if (rules.length === 0) return [];
  const counts = await ctx.db
    .select({ ruleId: bankLines.ruleId, lines: count() })
    .from(bankLines)
    .where(and(isNotNull(bankLines.ruleId), eq(bankLines.state, "aside")))
    .groupBy(bankLines.ruleId);
  const hidden = !may(role, "read_bodies") && { text: null, name: null, counterAccount: null };
  return rules.map((rule) => ({
    ...rule,
    ...hidden,
    lines: counts.find(({ ruleId }) => ruleId === rule.id)?.lines ?? 0,
  }));
}

/** It also applies to the lines that are unmatched now. The same conditions again give the rule that has them. */
export async function addRule(tx: Transaction, { userId }: Actor, input: z.infer<typeof ruleInput>): Promise<BankRule> {
  const { direction, text = null, name = null, counterAccount = null } = input;
  if (!text && !name && !counterAccount) throw new Refusal(400, "text: give this, a name or an account");
  await lockMatching(tx);
  const rules = await tx.db.select().from(bankRules);
  const spell = (rule: Conditions) =>
    [rule.direction, rule.text, rule.name, rule.counterAccount].map((each) => plainWord(each ?? "")).join();
  const conditions = { direction, text, name, counterAccount };
  const same = rules.find((rule) => spell(rule) === spell(conditions));
  if (same) return same;
  if (rules.length >= MAX_RULES) throw new Refusal(409, `There are ${MAX_RULES} rules already. Remove one first.`);
  const rule = { id: newId(tx.now()), ...conditions, reason: input.reason, createdBy: userId, createdAt: tx.now() };
  await tx.db.insert(bankRules).values(rule);
  await queueLines(tx, sql`state = 'unmatched'`);
  return rule;
}

/** The lines that it set aside are matched again. */
export async function removeRule(tx: Transaction, id: string): Promise<void> {
  await lockMatching(tx);
  found((await tx.db.delete(bankRules).where(eq(bankRules.id, id)).returning())[0], "rule");
  await queueLines(tx, sql`(rule_id = ${id} or state = 'unmatched')`);
}
