// What matches do to the ledger once the inbox has taken them in, for whoever approves them.
import { sql, type SQL } from "drizzle-orm";
import { toMicros } from "@/db/micros";
import type { TransferKind } from "@/db/schema/ledger";
import type { Context } from "@/lib/kernel/context";
import { accountsAtBank, type TransferDraft } from "@/lib/registers/ledger/post";

/**
 * Sums for the lines that `which` picks, as they are matched now. With `sign` -1 it gives their undoing. A return takes
 * back its share of what its transfer gave to invoices and wallets.
 */
export async function effectOfLines(ctx: Context, which: SQL, sign: 1n | -1n = 1n): Promise<TransferDraft[]> {
  const sums = await ctx.db.execute<{ kind: TransferKind; currency: string; amount: string }>(sql`
    with lines as (
      select id, state, amount, (select currency from bank_accounts where id = account_id) as currency
      from bank_lines where state in ('payment', 'return') and ${which}
    )
    select kind, currency, sum(amount) as amount from (
      select case state when 'payment' then 'payment' else 'refund' end as kind, currency, abs(amount) as amount from lines
      union all
      select kind || '_allocation', currency, share.amount
      from lines, lateral (select * from bank_shares where line_id = lines.id offset 0) share where state = 'payment'
      union all
      select kind || '_allocation', currency, -least(given.amount, greatest(given.through - given.kept, 0)) from lines, lateral (
        select share.kind, share.amount, sum(share.amount) over (order by share.target_id) as through, transfer.amount + back.amount as kept
        from bank_shares back join bank_lines transfer on transfer.id = back.target_id join bank_shares share on share.line_id = transfer.id
        where back.line_id = lines.id offset 0
      ) given where state = 'return'
    ) parts where amount <> 0 group by kind, currency, amount > 0 order by currency, kind desc, amount > 0`);
  return sums.map(({ kind, currency, amount }) => ({
    key: "",
    kind,
    mode: "live",
    currency,
    amount: toMicros(amount) * sign,
    effectiveAt: ctx.now(),
    accounts: kind === "payment" || kind === "refund" ? accountsAtBank(kind) : undefined,
  }));
}

/** A payment that stays one, and only goes to other invoices, is not booked again. */
export function changeOf(undone: TransferDraft[], done: TransferDraft[]): TransferDraft[] {
  const staysPayment = [undone, done].every((drafts) => drafts.some(({ kind }) => kind === "payment"));
  return [...undone, ...done].filter(({ kind }) => !staysPayment || kind !== "payment");
}
