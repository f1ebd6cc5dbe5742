// Which lines are looked at again. Whoever changes a line holds one lock, so no two lines can claim the same money.
import { sql, type SQL } from "drizzle-orm";
import { arrayOf, selectMany } from "@/db/bulk";
import { lockNames } from "@/db/locks";
import { bankLines } from "@/db/schema/bank";
import { MATCH_PAYOUTS, setArrivals } from "@/lib/books/payouts/arrivals";
import type { Context, Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import type { Line } from "./verdict";

/** One duty matches lines, whether a line, a payout or an invoice is the news. */
export const MATCH_LINES = MATCH_PAYOUTS;

export const lockMatching = (tx: Transaction): Promise<void> => lockNames(tx.db, ["bank matching"]);

/** `tail` starts with `where`. */
export const selectLines = (ctx: Context, tail: SQL): Promise<Line[]> =>
  selectMany<typeof bankLines, Pick<Line, "currency" | "isApproved">>(ctx.db, bankLines, tail, {
    currency: "(select currency from bank_accounts where id = account_id)",
    isApproved: "(select approved_at is not null from bank_statements where id = statement_id)",
  });

/** A line that is matched keeps its match, and only its booking is brought up to date. */
export async function queueLines(tx: Transaction, which: SQL): Promise<void> {
  const queued = await tx.db.execute(sql`
    with queued as (update bank_lines set due = true where not due and ${which} returning 1) select from queued limit 1`);
  if (queued.length > 0) wake(tx, MATCH_LINES);
}

/** Removes what the lines are matched to. A person's decision about one of them lapses. */
export async function clearLines(tx: Transaction, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const given = arrayOf(ids, "uuid");
  await tx.db.execute(sql`
    update decisions set standing = 0
    where id = any(array(select decision_id from bank_lines where id = any(${given}))) and standing > 0`);
  // What they paid is owed again, which may be what another line is for.
  await tx.db.execute(sql`
    with removed as (delete from bank_shares where line_id = any(${given}) returning target_id, kind),
      owed as (update payable_names set fresh = true where target_id in (select target_id from removed))
    update payouts set match_due = true where id in (select target_id from removed where kind = 'payout')`);
  await setArrivals(tx, ids, []);
  wake(tx, MATCH_LINES);
}

/** Forgets what the lines were matched to, and has them matched afresh. */
export async function reopenLines(tx: Transaction, which: SQL, state: "new" | "discarded" = "new"): Promise<void> {
  const matched = await tx.db.execute<{ id: string }>(sql`
    select id from bank_lines where ${which} and (state in ('payment', 'payout', 'return') or decision_id is not null)`);
  const ids = matched.map(({ id }) => id);
  await clearLines(tx, ids);
  await tx.db.execute(sql`
    update bank_lines set state = ${state}, note = null, rule_id = null, decision_id = null, due = ${state === "new"} or booked is not null
    where (id = any(${arrayOf(ids, "uuid")}) or ${which}) and state <> 'discarded'`);
  if (ids.length > 0) await reopenReturnsOf(tx, ids);
  wake(tx, MATCH_LINES);
}

/** For transfers that are no longer payments. */
export async function reopenReturnsOf(tx: Transaction, ids: string[]): Promise<void> {
  const returns = await tx.db.execute<{ id: string }>(
    sql`select line_id as id from bank_shares where target_id = any(${arrayOf(ids, "uuid")})`,
  );
  if (returns.length > 0)
    await reopenLines(
      tx,
      sql`id = any(${arrayOf(
        returns.map(({ id }) => id),
        "uuid",
      )})`,
    );
}
