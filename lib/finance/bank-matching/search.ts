// Finds what a person wants to match a line to, among the records that could take its money.
import { sql } from "drizzle-orm";
import { z } from "zod";
import { toDecimal, toMicros } from "@/db/micros";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import { selectLines } from "./queue";
import { shareView } from "./suggest";

const MAX_OF_A_KIND = 6;

export const candidateView = shareView.extend({
  amount: z.string().nullable().describe("What is owed, awaited or left to return. Null for a wallet."),
  about: z.string().nullable().describe("Its customer, its source or its sender."),
});
type Candidate = z.infer<typeof candidateView>;

export async function searchTargets(ctx: Context, lineId: string, q: string): Promise<Candidate[]> {
  const { currency, amount, accountId, bookedOn } = found(
    (await selectLines(ctx, sql`where id = ${lineId}`))[0],
    "line",
  );
  const holds = (...columns: string[]) =>
    sql`strpos(lower(concat_ws(' ', ${sql.raw(columns.join(", "))})), lower(${q})) > 0`;
  const fits = sql`mode = 'live' and currency = ${currency}`;
  const isCredit = amount > 0n;
  const rows = await ctx.db.execute<Candidate>(sql`
    (select 'invoice' as kind, id, reference::text collate "default" as label, greatest(amount - paid - written_off + kept, 0) as amount, customer as about
      from invoices where ${isCredit} and ${fits} and id in (
        select id from invoices where status in ('open', 'partly_paid') and ${holds("reference", "customer")}
        union all select id from invoices where reference in (${q}, upper(${q})) and status <> 'canceled')
      order by lower(reference) = lower(${q}) desc, id limit ${MAX_OF_A_KIND})
    union all
    (select 'wallet', id, reference, null, null from wallets where ${isCredit} and ${fits} and ${holds("reference")}
      order by length(reference), id limit ${MAX_OF_A_KIND})
    union all
    (select 'payout', id, external_id, abs(case when ${isCredit} then amount - coalesce(arrived_amount, 0) else coalesce(arrived_amount, amount) end), source
      from (select *, (select name from sources where id = source_id) as source from payouts) payouts
      where ${fits} and ${holds("external_id", "bank_reference", "source")}
        and (not ${isCredit} or amount > coalesce(arrived_amount, 0))
      order by abs(abs(amount) - abs(${toDecimal(amount)}::numeric)), sent_at desc limit ${MAX_OF_A_KIND})
    union all
    (select 'transfer', id, 'of ' || booked_on, amount + (select coalesce(sum(amount), 0) from bank_shares where target_id = line.id), name
      from bank_lines line where not ${isCredit} and state = 'payment' and account_id = ${accountId} and booked_on <= ${bookedOn}
        and ${holds("replace(text, chr(10), '')", "name", "booked_on")}
      order by booked_on desc limit ${MAX_OF_A_KIND})`);
  return rows.map((row) => ({
    ...row,
    amount: row.amount === null ? null : formatAmount(toMicros(row.amount), currency),
  }));
}
