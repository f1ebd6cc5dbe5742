import { sql } from "drizzle-orm";
import { z } from "zod";
import { arrayOf } from "@/db/bulk";
import { LINE_STATES } from "@/db/formats/words";
import { toDecimal } from "@/db/micros";
import { may, type Actor } from "@/lib/kernel/access";
import { day, id } from "@/lib/kernel/api/fields";
import { paging, readCursor, toPage } from "@/lib/kernel/api/paging";
import { searchText } from "@/lib/kernel/api/searching";
import type { Context } from "@/lib/kernel/context";
import { formatAmount, magnitudeOf, parseAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import { selectLines } from "./queue";
import { withShares } from "./save";
import { shareView, suggestFor, suggestionView } from "./suggest";
import { readTargets } from "./targets";
import { isBookable, type Line } from "./verdict";

const PERSONAL = "Null for a viewer.";

export const lineView = z.object({
  id: z.string(),
  accountId: z.string(),
  statementId: z.string(),
  bookedOn: z.string(),
  amount: z.string().describe("Negative for a debit."),
  currency: z.string(),
  text: z.string().nullable().describe(PERSONAL),
  name: z.string().nullable().describe(`Of the other party. ${PERSONAL}`),
  counterAccount: z.string().nullable().describe(PERSONAL),
  reference: z.string().nullable().describe("The bank's."),
  state: z.enum(LINE_STATES).describe("`new` has yet to be looked at. A `return` takes an earlier transfer back."),
  note: z.string().nullable().describe("Why it has that state."),
  shares: z.array(shareView).describe("What its money is for."),
  held: z.boolean().describe("It is matched, and is booked once its statement is approved."),
  paymentId: z.string().nullable().describe("The payment that it is, or that it returns."),
  decisionId: z.string().nullable().describe("Set if a person decided it."),
  ruleId: z.string().nullable(),
  proposalId: z.string().nullable().describe("A proposal about it that waits for approval."),
});

export const lineDetail = lineView.extend({
  suggestions: z.array(suggestionView).describe("The likeliest first. Empty for a matched line, and for a viewer."),
});

export const lineQuery = z.object({
  account: id.optional(),
  statement: id.optional().describe("The lines that it lists, whichever statement brought them first."),
  state: z.enum(LINE_STATES).optional().describe("Without it, all but the discarded."),
  from: day.optional(),
  to: day.optional().describe("Included."),
  target: id.optional().describe("The invoice, wallet, payout or transfer that they are matched to."),
  q: searchText.optional().describe("An amount, or a part of the text, the name, the account or the reference."),
  ...paging,
});

async function showLines(ctx: Context, { role }: Actor, lines: Line[]): Promise<z.infer<typeof lineView>[]> {
  const matched = await withShares(ctx, lines);
  const targets = await readTargets(
    ctx,
    matched.flatMap(({ shares }) => shares.map(({ targetId }) => targetId)),
  );
  const links = await ctx.db.execute<{ id: string; paymentId: string | null; proposalId: string | null }>(sql`
    select line.id, (select proposal_id from waiting_subjects where subject = 'bank-line:' || line.id) as "proposalId", (
      select payments.id from payments join sources on sources.id = source_id
      where provider = 'bank' and status is not null and external_id = coalesce(
        (select target_id from bank_shares where line_id = line.id and kind = 'transfer'), line.id)::text
    ) as "paymentId" from unnest(${arrayOf(
      lines.map((line) => line.id),
      "uuid",
    )}) line(id)`);
  const linksOf = new Map(links.map((row) => [row.id, row]));
  return matched.map(({ line, shares }) => ({
    ...line,
    ...(may(role, "read_bodies")
      ? { text: line.text.replaceAll("\n", "") }
      : { text: null, name: null, counterAccount: null }),
    amount: formatAmount(line.amount, line.currency),
    shares: shares.map(({ kind, targetId, amount }) => ({
      kind,
      id: targetId,
      label: targets.get(targetId)?.label ?? "",
      amount: formatAmount(magnitudeOf(amount), line.currency),
    })),
    held: isBookable(line.state) && !line.isApproved,
    paymentId: linksOf.get(line.id)?.paymentId ?? null,
    proposalId: linksOf.get(line.id)?.proposalId ?? null,
  }));
}

function matches(q: string, { role }: Actor) {
  const amount = parseAmount(q.replace(/[\s-]/g, "").replace(",", "."));
  const personal = may(role, "read_bodies") ? sql`replace(text, chr(10), ''), name, counter_account,` : sql``;
  const hasText = sql`strpos(lower(concat_ws(' ', ${personal} reference)), lower(${q})) > 0`;
  return amount === undefined ? hasText : sql`(abs(amount) = ${toDecimal(amount)} or ${hasText})`;
}

export async function listLines(ctx: Context, actor: Actor, query: z.infer<typeof lineQuery>) {
  const { account, statement, state, from, to, target, q, cursor, limit } = query;
  const after = cursor ? readCursor(cursor.split("_"), z.tuple([day, id])) : undefined;
  const conditions = [
    // As a literal, so that the index of unmatched lines can serve it.
    state ? sql`state = ${sql.raw(`'${state}'`)}` : sql`state <> 'discarded'`,
    account && sql`account_id = ${account}`,
    statement &&
      sql`(statement_id = ${statement} or id = any(array(
        select line_id from bank_repeats join bank_periods on bank_periods.id = bank_repeats.period_id where bank_periods.statement_id = ${statement})))`,
    from && sql`booked_on >= ${from}`,
    to && sql`booked_on <= ${to}`,
    target && sql`id in (select line_id from bank_shares where target_id = ${target})`,
    q && matches(q, actor),
    after && sql`(booked_on, id) < (${after[0]}::date, ${after[1]}::uuid)`,
  ].flatMap((condition) => condition || []);
  const lines = await selectLines(
    ctx,
    sql`where ${sql.join(conditions, sql` and `)} order by booked_on desc, id desc limit ${limit + 1}`,
  );
  return toPage(await showLines(ctx, actor, lines), limit, (line) => `${line.bookedOn}_${line.id}`);
}

export async function readLine(ctx: Context, actor: Actor, lineId: string): Promise<z.infer<typeof lineDetail>> {
  const line = found((await selectLines(ctx, sql`where id = ${lineId}`))[0], "line");
  const isOpen = ["new", "unmatched", "aside"].includes(line.state) && may(actor.role, "read_bodies");
  const shown = found((await showLines(ctx, actor, [line]))[0], "line");
  return { ...shown, suggestions: isOpen ? await suggestFor(ctx, line) : [] };
}
