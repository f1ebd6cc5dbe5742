// The duty. Matching is derived, so a line is looked at again whenever a payout or an invoice comes that it may be for.
import { inArray, sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { toDecimal } from "@/db/micros";
import { payouts } from "@/db/schema/payouts";
import { compact } from "@/lib/books/bank-accounts/number";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { judgeLines } from "./judge";
import { referencesOf } from "./judge-payout";
import { lockMatching, queueLines, reopenLines, selectLines } from "./queue";
import { FINISH_STATEMENTS, saveVerdicts, withShares } from "./save";
import type { Line } from "./verdict";

const LINES_PER_COMMIT = 1000;
const NAMES_PER_COMMIT = 10_000;
const PAYOUTS_PER_COMMIT = 500;
/** With more news than this, looking at every unmatched line is quicker than searching them for each. */
const MAX_SEARCHES = 200;

const COMPACT_TEXT = sql`upper(regexp_replace((text || coalesce(reference, '')) collate "C", '[^A-Za-z0-9]', '', 'g'))`;

const holdsAny = (references: string[]) =>
  references.length > MAX_SEARCHES
    ? sql`true`
    : sql`${COMPACT_TEXT} like any(${arrayOf(
        references.map((reference) => `%${compact(reference)}%`),
        "text",
      )})`;

async function noticeInvoices(tx: Transaction): Promise<boolean> {
  const fresh = await tx.db.execute<{ reference: string }>(sql`
    update payable_names set fresh = false
    where target_id = any(array(select target_id from payable_names where fresh limit ${NAMES_PER_COMMIT} for update skip locked))
    returning coalesce((select reference from invoices where id = target_id), (select reference from wallets where id = target_id), '') as reference`);
  if (fresh.length > 0)
    await queueLines(tx, sql`state = 'unmatched' and ${holdsAny(fresh.map(({ reference }) => reference))}`);
  return fresh.length === NAMES_PER_COMMIT;
}

async function noticePayouts(tx: Transaction): Promise<boolean> {
  const due = tx.db
    .select({ id: payouts.id })
    .from(payouts)
    .where(sql`${payouts.matchDue}`)
    .limit(PAYOUTS_PER_COMMIT)
    .for("no key update", { skipLocked: true });
  const all = await tx.db.update(payouts).set({ matchDue: false }).where(inArray(payouts.id, due)).returning();
  const live = all.filter(({ mode }) => mode === "live");
  if (live.length > 0) {
    const hasAmount = sql`amount = any(${arrayOf(
      live.flatMap(({ amount }) => [toDecimal(amount), toDecimal(-amount)]),
      "numeric",
    )})`;
    const references = live.flatMap(referencesOf);
    await queueLines(tx, sql`state = 'unmatched' and (${hasAmount} or ${holdsAny(references)})`);
    await queueLines(tx, sql`${hasAmount} and state = 'aside' and decision_id is null`);
    // A line that was taken for a customer's payment, or for another payout, may turn out to carry this one's reference.
    const awaited = live.filter(({ arrivedAmount }) => arrivedAmount === null).flatMap(referencesOf);
    for (const [state, sought] of Object.entries({ payment: references, payout: awaited }))
      for (let start = 0; start < sought.length; start += MAX_SEARCHES) {
        const isNamed = holdsAny(sought.slice(start, start + MAX_SEARCHES));
        await reopenLines(tx, sql`${hasAmount} and state = ${state} and decision_id is null and ${isNamed}`);
      }
  }
  return all.length === PAYOUTS_PER_COMMIT;
}

const isOpen = ({ state, decisionId }: Line): boolean => !decisionId && ["new", "unmatched", "aside"].includes(state);

/** Credits come first, since a debit of the same batch may return one. */
async function matchDueLines(tx: Transaction): Promise<boolean> {
  const due = await selectLines(tx, sql`where due order by id limit ${LINES_PER_COMMIT}`);
  for (const lines of [due.filter(({ amount }) => amount > 0n), due.filter(({ amount }) => amount < 0n)]) {
    const standing = await withShares(
      tx,
      lines.filter((line) => !isOpen(line)),
    );
    await saveVerdicts(tx, await judgeLines(tx, lines.filter(isOpen)), standing);
  }
  if (due.length > 0) wake(tx, FINISH_STATEMENTS);
  return due.length > 0;
}

export async function matchLines(ctx: Context): Promise<boolean> {
  const [work] = await ctx.db.execute<{ lines: boolean; news: boolean }>(sql`
    select (select true from bank_lines where due order by id limit 1) as lines,
      (select true from payable_names where fresh order by target_id limit 1)
        or (select true from payouts where match_due order by id limit 1) as news`);
  if (!work?.lines && !work?.news) return false;
  return transaction(ctx, async (tx) => {
    await lockMatching(tx);
    // A large statement's own matches make news, which can wait until all its lines have had their turn.
    if (work.lines) return matchDueLines(tx).then(() => true);
    const more = [await noticeInvoices(tx), await noticePayouts(tx), await matchDueLines(tx)];
    return more.includes(true);
  });
}
