// The records that a line's shares point at, and whether a person may give its money to them.
import { sql } from "drizzle-orm";
import { z } from "zod";
import { arrayOf } from "@/db/bulk";
import { SHARE_KINDS } from "@/db/formats/bank";
import { toMicros } from "@/db/micros";
import { id, positiveAmount } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { magnitudeOf, spellAmount, sumOf } from "@/lib/kernel/money/amount";
import { wholeAmount } from "@/lib/kernel/money/whole";
import { found, Refusal } from "@/lib/kernel/refusal";
import type { Line, Share, Verdict } from "./verdict";

const MAX_SHARES = 200;

export const sharesInput = z
  .array(
    z.object({
      kind: z.enum(SHARE_KINDS).describe("A `transfer` is the earlier line that a debit returns."),
      id,
      amount: positiveAmount.optional().describe("Without a sign. One share may leave it out, and takes the rest."),
    }),
  )
  .max(MAX_SHARES)
  .describe("With none, or less than the line, a credit is a customer's payment whose rest stays unallocated.");
type SharesInput = z.infer<typeof sharesInput>;

interface Target extends Record<string, unknown> {
  id: string;
  kind: Share["kind"];
  label: string;
  currency: string;
  /** Why nothing can be matched to it. */
  fault: string | null;
  /** Of a transfer: what other lines have not returned. */
  left: string | null;
}

export async function readTargets(ctx: Context, ids: string[], forLineId?: string): Promise<Map<string, Target>> {
  if (ids.length === 0) return new Map();
  const given = sql`id = any(${arrayOf(ids, "uuid")})`;
  const isTest = sql`when mode = 'test' then 'is for test money'`;
  const rows = await ctx.db.execute<Target>(sql`
    select id, 'invoice' as kind, reference as label, currency, null::numeric as left,
      case ${isTest} when status = 'canceled' then 'is canceled' end as fault
    from invoices where ${given}
    union all select id, 'wallet', reference, currency, null, case ${isTest} end from wallets where ${given}
    union all select id, 'payout', external_id, currency, null, case ${isTest} end from payouts where ${given}
    union all select id, 'transfer', 'of ' || booked_on::text, (select currency from bank_accounts where id = account_id),
      amount + (select coalesce(sum(amount), 0) from bank_shares where target_id = bank_lines.id and line_id is distinct from ${forLineId ?? null}::uuid),
      case when state <> 'payment' then 'is not matched as a customer''s payment' end
    from bank_lines where ${given}`);
  return new Map(rows.map((row) => [row.id, row]));
}

function amountsOf(input: SharesInput, { amount, currency }: Line) {
  const stated = input.map((share) => (share.amount === undefined ? undefined : wholeAmount(share.amount, currency)));
  const open = stated.filter((each) => each === undefined).length;
  const rest = magnitudeOf(amount) - sumOf(stated.map((each) => each ?? 0n));
  if (open > 1) throw new Refusal(400, "shares: only one may leave out its amount");
  if (rest < 0n || (open === 1 && rest === 0n))
    throw new Refusal(422, `shares: they come to more than the line's ${spellAmount(magnitudeOf(amount), currency)}`);
  return { amounts: stated.map((each) => each ?? rest), unplaced: open === 1 ? 0n : rest };
}

function stateOf(line: Line, kinds: Share["kind"][], isWhole: boolean): Verdict["state"] {
  const isAll = (kind: Share["kind"]) => kinds.length > 0 && kinds.every((each) => each === kind);
  if (kinds.includes("payout") && !isAll("payout"))
    throw new Refusal(422, "shares: a payout is never also a customer's payment");
  if (line.amount > 0n && kinds.includes("transfer"))
    throw new Refusal(422, "shares: only a debit can return a transfer");
  if (line.amount > 0n && !isAll("payout")) return "payment";
  if (!isAll("payout") && !(isAll("transfer") && kinds.length === 1))
    throw new Refusal(422, "shares: a debit is a payout, or the return of one transfer");
  if (!isWhole) throw new Refusal(422, "shares: they must add up to the line's amount");
  return isAll("payout") ? "payout" : "return";
}

/** Checks what a person asks for, and spells it. */
export async function planShares(ctx: Context, line: Line, input: SharesInput) {
  if (new Set(input.map((share) => share.id)).size < input.length)
    throw new Refusal(400, "shares: one is listed twice");
  const targets = await readTargets(
    ctx,
    input.map((share) => share.id),
    line.id,
  );
  const { amounts, unplaced } = amountsOf(input, line);
  const state = stateOf(
    line,
    input.map(({ kind }) => kind),
    unplaced === 0n,
  );
  const parts = input.map(({ kind, id: targetId }, index) => {
    const target = targets.get(targetId);
    const { label, currency, fault, left } = found(target?.kind === kind ? target : undefined, kind);
    const amount = amounts[index] ?? 0n;
    if (fault) throw new Refusal(409, `The ${kind} ${label} ${fault}.`);
    if (currency !== line.currency)
      throw new Refusal(422, `The line is in ${line.currency}, and the ${kind} ${label} in ${currency}.`);
    if (left !== null && amount > toMicros(left))
      throw new Refusal(
        422,
        `Only ${spellAmount(toMicros(left), currency)} of the transfer ${label} is left to return.`,
      );
    const words =
      input.length > 1 || unplaced > 0n ? `${kind} ${label} (${spellAmount(amount, currency)})` : `${kind} ${label}`;
    return { share: { kind, targetId, amount: line.amount < 0n ? -amount : amount }, words };
  });
  const words = parts.map((part) => part.words);
  if (unplaced > 0n)
    words.push(`a customer's payment of ${spellAmount(unplaced, line.currency)} that stays unallocated`);
  return { state, shares: parts.map(({ share }) => share), spelled: words.join(", ") };
}
