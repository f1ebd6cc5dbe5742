import { sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { MODES } from "@/db/columns";
import { walletRollRow } from "@/db/formats/month-reports";
import { toPage, type Page } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { isMovement, shownFields, sumsWhere, type Movement } from "./figures";
import type { Scope } from "./scope";

type Roll = z.infer<typeof walletRollRow>;

const ROLLED = [
  "opening",
  "topUps",
  "credits",
  "usage",
  "charges",
  "refunds",
  "closing",
  "sumOfWallets",
  "difference",
] as const;

/** A subquery for the last entry before `at` of the current row of `wallets`. */
const lastEntryBefore = (at: Date): SQL => sql`(
  select balance, sequence from wallet_entries where wallet_id = wallets.id and at < ${at}
  order by at desc, sequence desc limit 1)`;

/** One statement reads both the ledger and the wallets, so that a debit in between cannot set them apart. */
export async function readWalletRoll(ctx: Context, { firstDay, lastDay, to, mode }: Scope): Promise<Roll[]> {
  const during = (movement: Movement) => sql`day >= ${firstDay} and ${isMovement(movement)}`;
  const added = sumsWhere({
    opening: sql`day < ${firstDay}`,
    topUps: during("wallet_funding"),
    credits: during("wallet_credits"),
    closing: sql`day is not null`,
    sumOfWallets: sql`day is null`,
  });
  const taken = sumsWhere(
    {
      usage: during("usage"),
      charges: during("recurring_charge"),
      refunds: during("wallet_refunds"),
    },
    -1,
  );
  const rows = await ctx.db.execute<Roll>(sql`
    with changes as (
      select currency, day, kind, reversal, case credit when 'wallets' then amount else -amount end as change
      from ledger_totals where 'wallets' in (debit, credit) and mode = ${mode} and day <= ${lastDay}
      union all
      select currency, null, null, null,
        case when last_entry_at < ${to} then balance else (select balance from ${lastEntryBefore(to)} last) end
      from wallets where mode = ${mode} and created_at < ${to}
    ), rolled as (select currency, ${added}, ${taken} from changes group by currency)
    select *, closing - "sumOfWallets" as difference from rolled order by currency`);
  return rows.map((row) => ({ ...row, mode, ...shownFields(row, ROLLED) }));
}

export const walletStatementRow = z.object({
  id: z.string(),
  reference: z.string(),
  mode: z.enum(MODES),
  currency: z.string(),
  opening: z.string(),
  added: z.string(),
  taken: z.string(),
  closing: z.string(),
  entries: z.int(),
});
type Statement = z.infer<typeof walletStatementRow>;

/** Each wallet's month, by reference. Debits are not read: they are what is left between the two balances. */
export async function listWalletStatements(
  ctx: Context,
  { from, to, mode }: Scope,
  { cursor = "", limit, q = "" }: { cursor?: string; limit: number; q?: string },
): Promise<Page<Statement>> {
  const rows = await ctx.db.execute<Statement>(sql`
    select id, reference, mode, currency, opening, added, opening + added - closing as taken, closing,
      (through - after)::integer as entries
    from wallets
    left join lateral ${lastEntryBefore(from)} first on true
    left join lateral ${lastEntryBefore(to)} last on true
    cross join lateral (
      values (coalesce(first.balance, 0), coalesce(last.balance, 0), coalesce(first.sequence, 0), coalesce(last.sequence, 0))
    ) ends(opening, closing, after, through)
    cross join lateral (
      select coalesce(sum(amount), 0) as added from wallet_entries
      where wallet_id = wallets.id and amount > 0 and sequence > after and sequence <= through
    ) credits
    where mode = ${mode} and created_at < ${to} and reference > ${cursor} and starts_with(reference, ${q})
    order by reference limit ${limit + 1}`);
  const statements = rows.map((row) => ({ ...row, ...shownFields(row, ["opening", "added", "taken", "closing"]) }));
  return toPage(statements, limit, (row) => row.reference);
}
