// Whether a debit takes back a customer's transfer.
import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import { accountKey } from "@/lib/books/bank-accounts/number";
import type { Context } from "@/lib/kernel/context";
import { DAY_MS } from "@/lib/kernel/durations";
import type { Mention } from "./payables";
import { doubt, type Line, type Verdict } from "./verdict";

/** A SEPA debit that was not authorised may come back for 13 months. */
const MAX_DAYS = 400;
const MAX_TRANSFERS = 20_000;

interface Returnable extends Pick<Line, "id" | "accountId" | "bookedOn" | "name" | "counterAccount" | "reference"> {
  amount: Micros;
  /** What has not gone back yet. */
  left: Micros;
  targetIds: string[];
  /** A person has set aside an equal credit of its sender, as is done with money that came twice. */
  hasTwinAside: boolean;
}

/** The customers' transfers that have one of these amounts, or that paid one of these invoices or wallets. */
export async function loadReturnable(ctx: Context, amounts: Micros[], targetIds: string[]): Promise<Returnable[]> {
  if (amounts.length + targetIds.length === 0) return [];
  const decimals = [...new Set(amounts)].map((amount) => toDecimal(amount));
  const rows = await ctx.db.execute<Omit<Returnable, "amount" | "left"> & { amount: string; left: string }>(sql`
    select id, account_id as "accountId", booked_on::text as "bookedOn", name, counter_account as "counterAccount", reference, amount,
      amount + (select coalesce(sum(amount), 0) from bank_shares where target_id = line.id) as left,
      to_json(array(select target_id from bank_shares where line_id = line.id)) as "targetIds",
      (amount, account_id, coalesce(counter_account, name, text)) in (
        select amount, account_id, coalesce(counter_account, name, text) from bank_lines
        where decision_id is not null and state = 'aside') as "hasTwinAside"
    from bank_lines line
    where state = 'payment' and (amount = any(${arrayOf(decimals, "numeric")})
      or id = any(array(select line_id from bank_shares where target_id = any(${arrayOf(targetIds, "uuid")}))))
    order by booked_on desc, id desc limit ${MAX_TRANSFERS}`);
  return rows.map((row) => ({ ...row, amount: toMicros(row.amount), left: toMicros(row.left) }));
}

/** What ties a debit to an earlier transfer, in words. */
export function tiesOf(line: Line, mentions: Mention[], transfer: Returnable): string[] {
  const days = (Date.parse(line.bookedOn) - Date.parse(transfer.bookedOn)) / DAY_MS;
  if (transfer.accountId !== line.accountId || days < 0 || days > MAX_DAYS || transfer.left < -line.amount) return [];
  const [theirs, ours] = [transfer.counterAccount, line.counterAccount];
  const isNamed = mentions.some(({ payable, fit }) => fit !== "doubtful" && transfer.targetIds.includes(payable.id));
  return [
    ...(theirs && ours && accountKey(theirs) === accountKey(ours) ? ["goes to its sender's account"] : []),
    ...(isNamed ? ["names what it paid"] : []),
    ...(transfer.reference && line.text.includes(transfer.reference) && transfer.reference.length > 7
      ? ["quotes its reference"]
      : []),
  ];
}

/**
 * Undefined if nothing suggests a return. A customer may also be a supplier, and a supplier's invoice may have one of
 * our numbers, so it takes two signs besides the amount.
 */
export function judgeReturn(line: Line, mentions: Mention[], sameAmount: Returnable[]): Verdict | undefined {
  const tied = sameAmount
    .map((transfer) => ({ transfer, ties: tiesOf(line, mentions, transfer) }))
    .filter(({ ties }) => ties.length > 0);
  const most = Math.max(0, ...tied.map(({ ties }) => ties.length));
  const [best, second] = tied.filter(({ ties }) => ties.length === most);
  if (best?.transfer.hasTwinAside)
    return doubt(`It may return the transfer of ${best.transfer.bookedOn}, or an equal one that was set aside.`);
  if (best && !second && most + Number(line.returned) >= 2) {
    const { transfer, ties } = best;
    transfer.left += line.amount;
    const note = `It has the amount of the transfer of ${transfer.bookedOn}, and ${ties.join(" and ")}.`;
    return { state: "return", note, shares: [{ kind: "transfer", targetId: transfer.id, amount: line.amount }] };
  }
  if (best)
    return doubt(
      second ? "It may return one of several transfers." : `It may return the transfer of ${best.transfer.bookedOn}.`,
    );
  if (line.returned) return doubt("It looks like a return, but no transfer is known that it takes back.");
  const named = mentions.find(({ fit, payable }) => fit === "exact" && payable.owed < payable.amount);
  return named && doubt(`It names ${named.payable.reference}, so it may be a refund.`);
}
