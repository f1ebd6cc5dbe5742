// What stands in the way of closing a month. Only live money counts.
import { and, eq, isNull, sql } from "drizzle-orm";
import { z } from "zod";
import { arrayOf } from "@/db/bulk";
import { BLOCKER_KINDS, blockerView, type BlockerKind } from "@/db/formats/closing";
import type { Reports } from "@/db/formats/month-reports";
import { toMicros } from "@/db/micros";
import { sources } from "@/db/schema/sources";
import { dayStates } from "@/lib/finance/reconciliation/runs/coverage";
import { addDays, dayOf } from "@/lib/kernel/calendar/days";
import type { Period } from "@/lib/kernel/calendar/months";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { idFloor } from "@/lib/kernel/ids";
import { spellAmount } from "@/lib/kernel/money/amount";
import { shortHash } from "@/lib/kernel/text";
import { isBank } from "@/lib/providers/bank/bank";
import { EXCEPTION_KINDS, KIND_NAMES, type ExceptionKind } from "@/lib/registers/exceptions/kinds";
import { linesLeftOver, payoutsInTransit, statementsMissing } from "./bank-blockers";
import { listed, MAX_LISTED, type Finder } from "./finding";
import { unreadFees } from "./unread-fees";

export const standingBlocker = blockerView.extend({
  id: z.string().describe("To waive it by. It changes with what the blocker covers."),
});
export type StandingBlocker = z.infer<typeof standingBlocker>;

const MAX_COUNTED = 1000;
const DAYS_PER_READ = 366;

const counted = (count: number, one: string): string =>
  `${count >= MAX_COUNTED ? "At least " : ""}${count} ${one}${count === 1 ? "" : "s"}`;

/** Takes in every day that the close would lock: the first close also locks all earlier months. */
const unreconciledDays: Finder = async (ctx, { lastDay, timeZone }) => {
  const { closedUntil } = await readCompany(ctx);
  const findings = [];
  const inUse = and(eq(sources.mode, "live"), isNull(sources.archivedAt));
  for (const source of await ctx.db.select().from(sources).where(inUse).orderBy(sources.slug)) {
    if (isBank(source)) continue;
    const days: string[] = [];
    const booksStart = source.booksStartAt ?? source.createdAt;
    const start = dayOf(closedUntil && closedUntil > booksStart ? closedUntil : booksStart, timeZone);
    for (let first = start; first <= lastDay; first = addDays(first, DAYS_PER_READ)) {
      const last = addDays(first, DAYS_PER_READ - 1);
      const states = await dayStates(ctx, source, first, last < lastDay ? last : lastDay);
      days.push(...states.filter(({ state }) => state === "never_checked").map(({ day }) => day));
    }
    const range = days.length === 1 ? days[0] : `between ${days[0]} and ${days.at(-1)}`;
    const text = `${source.name}: ${counted(days.length, "day")} never reconciled, ${range}`;
    const link = `/reconciliations/new?source=${source.slug}&first=${days[0]}&last=${days.at(-1)}`;
    if (days.length > 0) findings.push({ text, link, covers: days });
  }
  return findings;
};

const MONEY_KINDS = KIND_NAMES.filter((kind) => EXCEPTION_KINDS[kind].aboutMoney);

/**
 * An exception that was raised after the month counts if its gap, notification or payment is older, or if it names no
 * record.
 */
const openExceptions: Finder = async (ctx, { to }) => {
  const end = idFloor(to);
  const rows = await ctx.db.execute<{ id: string; kind: ExceptionKind; name: string | null; count: number }>(sql`
    select groups.id, groups.kind, sources.name, found.count
    from exception_groups groups left join sources on sources.id = groups.source_id
    cross join lateral (select count(*)::integer from (
      select from exceptions e where e.group_id = groups.id and e.status = 'open' and case
        when e.kind in ('gap', 'missed_notification') then (select at < ${to} from gaps where exception_id = e.id)
        else e.id < ${end} or e.notification_id < ${end}
          or (select created_at < ${to} from payments where id = e.payment_id)
          or num_nonnulls(e.notification_id, e.payment_id, e.invoice_id, e.wallet_id, e.source_id) = 0
        end
      limit ${MAX_COUNTED}) counted) found
    where groups.kind = any(${arrayOf(MONEY_KINDS, "text")}) and coalesce(sources.mode, groups.mode, 'live') = 'live'
      and found.count > 0
    order by found.count desc, groups.id limit ${MAX_LISTED}`);
  return rows.map(({ id, kind, name, count }) => ({
    text: `${counted(count, "open exception")}: ${EXCEPTION_KINDS[kind].title}${name ? ` (${name})` : ""}`,
    link: `/exceptions/groups/${id}`,
  }));
};

const openTopUps: Finder = async (ctx, { to }) => {
  const rows = await ctx.db.execute<{
    id: string;
    wallet_id: string;
    reference: string;
    amount: string;
    currency: string;
  }>(sql`
    select top_ups.id, wallet_id, reference, amount, top_ups.currency
    from top_ups join wallets on wallets.id = wallet_id
    where status in ('pending', 'verified') and opened_at < ${to} and mode = 'live' order by opened_at, top_ups.id`);
  const findings = rows.map(({ id, wallet_id, reference, amount, currency }) => ({
    text: `A top-up of ${spellAmount(toMicros(amount), currency)} for wallet ${reference} is still open`,
    link: `/wallets/${wallet_id}?topUp=${id}`,
  }));
  return listed(findings, "Top-ups still open", "/wallets?state=topping_up");
};

const unprocessedNotifications: Finder = async (ctx, { to }) => {
  const findings = [];
  for (const state of ["queued", "retrying", "waiting"]) {
    const rows = await ctx.db.execute<{ id: string }>(sql`
      select notifications.id from notifications join sources on sources.id = source_id
      where state = ${state} and notifications.id < ${idFloor(to)} and sources.mode = 'live'
      order by notifications.id desc limit ${MAX_COUNTED}`);
    const covers = rows.map(({ id }) => id);
    const text = `${counted(rows.length, "notification")} from before the month's end still ${state}`;
    if (rows.length > 0) findings.push({ text, covers, link: `/inbox?state=${state}&to=${to.toISOString()}` });
  }
  return findings;
};

const UNFINISHED = {
  running: "is still running",
  waiting: "disagrees almost everywhere, and waits for an answer",
  done: "lists fees or payouts that are not booked",
};

const unbookedRecords: Finder = async (ctx, { from, to }) => {
  const rows = await ctx.db.execute<{ id: string; name: string; status: keyof typeof UNFINISHED }>(sql`
    select runs.id, name, status from reconciliations runs join sources on sources.id = source_id
    where mode = 'live' and runs."from" < ${to} and runs."to" > ${from} and (status in ('running', 'waiting')
      or status = 'done' and exists (select from reconciliation_bookings where reconciliation_id = runs.id))
    order by runs.id`);
  const findings = rows.map(({ id, name, status }) => ({
    text: `${name}: a reconciliation ${UNFINISHED[status]}`,
    link: `/reconciliations/${id}`,
  }));
  return listed(findings, "Reconciliations with something left to book", "/reconciliations");
};

const waitingApprovals: Finder = async (ctx, { to }) => {
  const rows = await ctx.db.execute<{ id: string; summary: string }>(sql`
    select id, summary from proposals where status = 'pending'
      and exists (select from json_array_elements(effect) line
        where line ->> 'mode' = 'live' and (line ->> 'effectiveAt')::timestamptz < ${to})
    order by id`);
  const findings = rows.map(({ id, summary }) => ({
    text: `Waiting for approval: ${summary}`,
    link: `/approvals/${id}`,
  }));
  return listed(findings, "Proposals waiting", "/approvals");
};

const balanceDifferences: Finder = (_, period, { providerBalances, walletRollForward }) => {
  const differs = ({ difference }: { difference: string | null }) => toMicros(difference ?? "0") !== 0n;
  const link = `/month-end/${period.month}?mode=live`;
  return [
    ...providerBalances.filter(differs).map(({ source, name, closing, providerBalance, currency }) => ({
      covers: [source],
      text: `${name}: the books say ${closing} ${currency}, the provider ${providerBalance} ${currency}`,
      link,
    })),
    ...walletRollForward.filter(differs).map(({ closing, sumOfWallets, currency }) => ({
      text: `Wallets: the books say ${closing} ${currency}, their statements ${sumOfWallets} ${currency}`,
      link: `${link}&tab=wallets`,
    })),
  ];
};

const FINDERS: Record<BlockerKind, Finder> = {
  unreconciled_days: unreconciledDays,
  unread_fees: unreadFees,
  open_exceptions: openExceptions,
  open_top_ups: openTopUps,
  unprocessed_notifications: unprocessedNotifications,
  unbooked_records: unbookedRecords,
  waiting_approvals: waitingApprovals,
  balance_differences: balanceDifferences,
  payouts_in_transit: payoutsInTransit,
  unmatched_lines: linesLeftOver,
  days_without_statement: statementsMissing,
};

/** An exception cannot be waived, since finance can close each with its evidence. The others may have no remedy in time. */
export async function findBlockers(ctx: Context, period: Period, reports: Reports): Promise<StandingBlocker[]> {
  const blockers: StandingBlocker[] = [];
  for (const kind of BLOCKER_KINDS)
    for (const finding of await FINDERS[kind](ctx, period, reports)) {
      const id = shortHash(JSON.stringify([period.month, kind, finding]));
      blockers.push({ id, kind, text: finding.text, link: finding.link, waivable: kind !== "open_exceptions" });
    }
  return blockers;
}
