// Raises what is wrong with a payout, and ends each exception when its cause does.
import { and, eq, gt, isNotNull, isNull, or, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Micros } from "@/db/micros";
import { decisions } from "@/db/schema/decisions";
import { exceptions } from "@/db/schema/exceptions";
import { payouts, type Payout } from "@/db/schema/payouts";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import { followDifference } from "@/lib/registers/decisions/follow";
import { lockDecisions } from "@/lib/registers/decisions/record";
import { noEffects, writeEffects, type Effects } from "@/lib/registers/effects/effects";
import { EXCEPTION_KINDS } from "@/lib/registers/exceptions/kinds";
import { repriceExceptions } from "@/lib/registers/exceptions/reprice";
import { selectPayouts, statusNow, type SelectedPayout } from "./select";
import { GRACE_DAYS, WATCH } from "./standing";

const BATCH_ROWS = 200;
const KINDS = ["payout_failed", "payout_late", "payout_short", "payout_surplus"] as const;
type Kind = (typeof KINDS)[number];

const keyOf = (payoutId: string, kind: Kind) => `payout:${payoutId}:${kind}`;

export const exceptionKeysOf = (payoutId: string): string[] => KINDS.map((kind) => keyOf(payoutId, kind));

/** Money has got through since it failed, so whatever stopped it is mended. */
const IS_SUPERSEDED = sql`exists (
  select from payouts later where later.source_id = payouts.source_id and later.currency = payouts.currency
    and later.sent_at > payouts.ended_at and later.amount > 0 and later.ended_at is null
    and (later.arrived_amount > 0 or later.provider_status = 'paid'))`;

/** Its line may be among those that wait to be matched, so it is too early to call it late. */
const IS_BEING_MATCHED = sql`(payouts.match_due or exists (select from bank_lines where due))`;

/** What the ledger says the bank has of it, less what the bank shows. */
const shortfallOf = ({ amount, endedAt, arrivedAmount }: Payout): Micros =>
  arrivedAmount === null ? 0n : (endedAt ? 0n : amount) - arrivedAmount;

/** For each kind, what is at risk and why, or else why the cause is gone. */
function findingsOf({ payout, source, status, expectedOn }: SelectedPayout, isSuperseded: boolean) {
  const { externalId, amount, currency, arrivedAmount, failureReason } = payout;
  const name = `The payout ${externalId} of ${spellAmount(amount, currency)} from ${source.name}`;
  const shown = `The bank shows ${spellAmount(arrivedAmount ?? 0n, currency)} for it`;
  const shortfall = shortfallOf(payout);
  const differs = { amount: shortfall, cause: `${name} ${payout.endedAt ? "was taken back" : "was sent"}. ${shown}.` };
  const agreed =
    arrivedAmount === null
      ? "No bank line is matched to the payout now."
      : "The bank now shows the payout as it is booked.";
  const failure = `${name} failed${failureReason ? `: ${failureReason.replace(/\.$/, "")}` : ""}. The money is back in the provider's balance.`;
  const lateness = `${name} was expected on ${expectedOn}, and the bank's statements do not show it ${GRACE_DAYS} days later.`;
  const notFailed = status === "failed" ? "A later payout got through." : "The payout did not fail after all.";
  return {
    payout_failed: status === "failed" && !isSuperseded ? { amount, cause: failure } : notFailed,
    payout_late:
      status === "late"
        ? { amount, cause: lateness }
        : arrivedAmount === null
          ? "The payout is no longer overdue."
          : "The payout has arrived.",
    payout_short: shortfall > 0n ? differs : agreed,
    payout_surplus: shortfall < 0n ? differs : agreed,
  } satisfies Record<Kind, string | { amount: Micros; cause: string }>;
}

/** An adjustment that explains a shortfall, such as a bank's charge, shrinks with it. */
async function followShortfalls(tx: Transaction, rows: Payout[], exceptionIds: Map<string, string>, effects: Effects) {
  const unexplained = new Map<string, Micros>();
  for (const payout of rows) {
    const exceptionId = exceptionIds.get(keyOf(payout.id, "payout_short"));
    if (!exceptionId) continue;
    const { follows, standing } = decisions;
    const adjustments = await lockDecisions(
      tx,
      eq(decisions.exceptionId, exceptionId),
      eq(follows, true),
      gt(standing, 0n),
    );
    const difference = shortfallOf(payout) > 0n ? -shortfallOf(payout) : 0n;
    const rest = followDifference(adjustments, difference, effects, tx.now());
    if (adjustments.length > 0 && difference !== 0n) unexplained.set(exceptionId, rest);
  }
  await repriceExceptions(tx, unexplained, effects);
}

/** For payouts that are locked and written. */
export async function reviewPayouts(tx: Transaction, ids: string[], effects: Effects): Promise<void> {
  const keys = ids.flatMap(exceptionKeysOf);
  // Locked, so that nobody adjusts a shortfall while it is ending.
  const raised = await tx.db
    .select({ key: exceptions.key, id: exceptions.id, status: exceptions.status })
    .from(exceptions)
    .where(isAnyOf(exceptions.key, keys))
    .orderBy(exceptions.id)
    .for("no key update");
  const closed = new Set(raised.flatMap(({ key, status }) => (status === "closed" ? key : [])));
  const these = isAnyOf(payouts.id, ids);
  const selected = await selectPayouts(tx, (await readCompany(tx)).timeZone).where(these);
  const superseded = await tx.db.select({ id: payouts.id }).from(payouts).where(and(these, IS_SUPERSEDED));
  const matching = await tx.db.select({ id: payouts.id }).from(payouts).where(and(these, IS_BEING_MATCHED));
  // The last word on a payout in this transaction stands.
  const reviewed = new Set(keys);
  effects.raised = effects.raised.filter(({ key }) => !reviewed.has(key));
  for (const one of selected) {
    const { id, sourceId, currency, sentAt } = one.payout;
    const isHistory = one.source.booksStartAt !== null && sentAt < one.source.booksStartAt;
    const isBeingMatched = matching.some((row) => row.id === id);
    const findings = findingsOf(
      one,
      superseded.some((row) => row.id === id),
    );
    for (const kind of KINDS) {
      const [key, finding] = [keyOf(id, kind), findings[kind]];
      const about = { key, kind, sourceId, currency, link: `/bank/payouts/${id}` };
      // Whoever closed a late one has found it elsewhere, and that stands.
      const isExcused = kind === "payout_late" && one.status === "sent" && closed.has(key);
      if (typeof finding === "string") {
        if (!isExcused) effects.healed.push({ key, because: finding });
      } else if (!isHistory && !(kind === "payout_late" && isBeingMatched))
        effects.raised.push({ ...about, ...finding, fault: EXCEPTION_KINDS[kind].title });
    }
  }
  const rows = selected.map(({ payout }) => payout);
  await followShortfalls(tx, rows, new Map(raised.map(({ key, id }) => [key, id])), effects);
}

const isRaised = (kind: Kind, among: "open" | "standing") => sql`exists (
  select from exceptions where key = 'payout:' || payouts.id || ${`:${kind}`}::text
    and ${among === "open" ? sql`status = 'open'` : sql`not cause_gone`})`;

/** Reviews the payouts whose standing has changed with a statement's days or with another payout. */
export async function reviewOverduePayouts(ctx: Context): Promise<boolean> {
  const status = statusNow(ctx, (await readCompany(ctx)).timeZone);
  const isOutOfDate = sql`case
    when payouts.ended_at is not null then ${isRaised("payout_failed", "standing")} and ${IS_SUPERSEDED}
    when not exists (select from bank_accounts) then false
    when ${status} = 'late' then not ${isRaised("payout_late", "standing")} and not ${IS_BEING_MATCHED}
      and not exists (select from sources where id = payouts.source_id and books_start_at > payouts.sent_at)
    else ${isRaised("payout_late", "open")}
  end`;
  const due = await ctx.db
    .select({ id: payouts.id })
    .from(payouts)
    .leftJoin(WATCH.table, WATCH.on)
    .where(and(or(isNull(payouts.arrivedAmount), isNotNull(payouts.endedAt)), isOutOfDate))
    .limit(BATCH_ROWS);
  if (due.length === 0) return false;
  await transaction(ctx, (tx) =>
    lockAndReview(
      tx,
      due.map(({ id }) => id),
    ),
  );
  return due.length === BATCH_ROWS;
}

export const lockPayouts = (tx: Transaction, ids: string[]) =>
  tx.db
    .select({ id: payouts.id })
    .from(payouts)
    .where(isAnyOf(payouts.id, ids))
    .orderBy(payouts.id)
    .for("no key update");

export async function lockAndReview(tx: Transaction, ids: string[]): Promise<void> {
  await lockPayouts(tx, ids);
  const effects = noEffects();
  await reviewPayouts(tx, ids, effects);
  await writeEffects(tx, effects);
}
