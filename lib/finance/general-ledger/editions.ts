// An edition holds all that a closed month's files are made from, so nothing that changes later reaches them.
import { isDeepStrictEqual } from "node:util";
import { and, desc, eq, gt, lt, sql } from "drizzle-orm";
import { z } from "zod";
import type { Valuation } from "@/db/formats/general-ledger";
import { journalEditions, type JournalEdition } from "@/db/schema/general-ledger";
import type { Actor } from "@/lib/kernel/access";
import { month, reason } from "@/lib/kernel/api/fields";
import { dayOf } from "@/lib/kernel/calendar/days";
import { addMonths, monthOf, periodOf } from "@/lib/kernel/calendar/months";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context, Transaction } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { Refusal } from "@/lib/kernel/refusal";
import type { MissingRate } from "./rates/rate-book";
import { lockEditions, readPresentation, readSettings, requireHomeCurrency } from "./settings";
import { readDeposits } from "./valuing/deposits";
import { valueMonth } from "./valuing/value-month";

/** The latest, unless a number is given. */
export async function findEdition(ctx: Context, month: string, number?: number): Promise<JournalEdition | undefined> {
  const [edition] = await ctx.db
    .select()
    .from(journalEditions)
    .where(and(eq(journalEditions.month, month), number ? eq(journalEditions.number, number) : undefined))
    .orderBy(desc(journalEditions.number))
    .limit(1);
  if (number && !edition) throw new Refusal(404, `The journal of ${month} has no edition ${number}.`);
  return edition;
}

export async function isClosed(ctx: Context, month: string): Promise<boolean> {
  const { timeZone, closedUntil } = await readCompany(ctx);
  return closedUntil !== null && periodOf(month, timeZone).to <= closedUntil;
}

/** Why the month can have no journal, if that is so. */
export async function whyNoJournal(ctx: Context, month: string): Promise<string | undefined> {
  const { firstMonth } = await readSettings(ctx);
  if (firstMonth && month < firstMonth) return `The journals begin with ${firstMonth}.`;
  if (periodOf(month, (await readCompany(ctx)).timeZone).from > ctx.now()) return `${month} has not begun.`;
}

interface Run {
  /** Oldest first. The last is the one that was asked for. */
  months: { month: string; valuation: Valuation }[];
  valuation: Valuation;
  missing: MissingRate[];
}

/** Values a month as things stand, and before it each that is not fixed, since it begins where they end. */
export async function valueThrough(ctx: Context, last: string, home: string, withDeposits: "all" | "last" | "none") {
  const { timeZone } = await readCompany(ctx);
  const terms = { ...(await readSettings(ctx)), home, today: dayOf(ctx.now(), timeZone) };
  const [fixed] = await ctx.db
    .select()
    .from(journalEditions)
    .where(lt(journalEditions.month, last))
    .orderBy(desc(journalEditions.month), desc(journalEditions.number))
    .limit(1);
  const [books] = await ctx.db.execute<{ first: string | null }>(
    sql`select min(day)::text as first from ledger_totals where mode = 'live'`,
  );
  const bounds = [books?.first ? monthOf(books.first) : last, terms.firstMonth, fixed && addMonths(fixed.month, 1)];
  const first = bounds.reduce<string>((latest, bound) => (bound && bound > latest ? bound : latest), "");

  const months: Run["months"] = [];
  const missing = new Map<string, MissingRate>();
  let before = fixed?.valuation;
  for (let month = first < last ? first : last; ; month = addMonths(month, 1)) {
    const asked = { ...terms, withDeposits: withDeposits === "all" || (withDeposits === "last" && month === last) };
    const { valuation, ...valued } = await valueMonth(ctx, periodOf(month, timeZone), before, asked);
    for (const rate of valued.missing) missing.set(`${rate.day} ${rate.currency}`, rate);
    months.push({ month, valuation });
    if (month === last) return { months, valuation, missing: [...missing.values()] } satisfies Run;
    before = valuation;
  }
}

const MAX_DAYS_NAMED = 5;

export function spellMissing(missing: MissingRate[]): string {
  const byCurrency = [...groupBy(missing, ({ currency }) => currency)].map(([currency, rates]) => {
    const days = rates.map(({ day }) => day).sort();
    const more = days.length > MAX_DAYS_NAMED ? ` and ${days.length - MAX_DAYS_NAMED} more days` : "";
    return `${currency} on ${days.slice(0, MAX_DAYS_NAMED).join(", ")}${more}`;
  });
  return `There is no rate for ${byCurrency.join("; ")}.`;
}

export function refuseMissing(missing: MissingRate[]): void {
  if (missing.length > 0)
    throw new Refusal(409, `${spellMissing(missing)} Fetch, upload or type what is missing.`, { missing });
}

async function addEdition(tx: Transaction, actor: Actor, edition: Omit<JournalEdition, "fixedAt" | "fixedBy">) {
  await tx.db.insert(journalEditions).values({ ...edition, fixedAt: tx.now(), fixedBy: actor.userId });
}

/** What a valuation is made from. Transfers and editions are never changed or removed, so their counts will do. */
async function basisOf(ctx: Context, month: string): Promise<unknown[]> {
  const { timeZone, homeCurrency } = await readCompany(ctx);
  const period = periodOf(month, timeZone);
  const [counts] = await ctx.db.execute(sql`
    select (select count(*) from journal_editions) as editions,
      (select sum(count) from ledger_totals where mode = 'live' and day <= ${period.lastDay}) as transfers,
      (select sum(hashtextextended(rates::text, 0)) from exchange_rates rates where day <= ${period.lastDay}) as rates`);
  return [timeZone, homeCurrency, await readSettings(ctx), counts, await readDeposits(ctx, period)];
}

type ValuedAhead = Run & { basis: unknown[] };

/** Gives a closed month its first edition, and likewise those before it. With a rate missing it does nothing. */
export async function fixJournal(
  tx: Transaction,
  actor: Actor,
  month: string,
  home: string,
  occasion: string,
  ahead?: ValuedAhead,
) {
  await lockEditions(tx);
  if (await findEdition(tx, month)) return [];
  const stillHolds = ahead !== undefined && isDeepStrictEqual(ahead.basis, await basisOf(tx, month));
  const { months, missing } = stillHolds ? ahead : await valueThrough(tx, month, home, "all");
  if (missing.length > 0) return missing;
  const presentation = await readPresentation(tx);
  for (const each of months)
    await addEdition(tx, actor, { ...each, number: 1, presentation, reason: `Fixed by the ${occasion} of ${month}.` });
  return [];
}

/** A close does not wait for a home currency or a rate. Without them, the first export fixes the journal. */
async function currencyAtClose(ctx: Context, month: string): Promise<string | null> {
  return (await whyNoJournal(ctx, month)) ? null : (await readCompany(ctx)).homeCurrency;
}

/** Valuing may read all of a month's transfers, so a close does it before it holds back booking. */
export async function valueAhead(ctx: Context, month: string): Promise<ValuedAhead | undefined> {
  const basis = await basisOf(ctx, month);
  const home = await currencyAtClose(ctx, month);
  return home ? { basis, ...(await valueThrough(ctx, month, home, "all")) } : undefined;
}

export async function fixAtClose(tx: Transaction, actor: Actor, month: string, ahead?: ValuedAhead): Promise<void> {
  const home = await currencyAtClose(tx, month);
  if (home) await fixJournal(tx, actor, month, home, "close", ahead);
}

export const reissueRequest = z.object({
  month,
  replaces: z.int().min(1).max(1_000_000).describe("The latest edition, as you saw it."),
  revalue: z
    .boolean()
    .default(false)
    .describe("Also take today's home currency, rule and rates. Later months whose values this changes follow."),
  reason,
});

/** Gives the months that got a new edition. */
export async function reissue(tx: Transaction, actor: Actor, request: z.infer<typeof reissueRequest>) {
  const { month, replaces, revalue, reason } = request;
  await lockEditions(tx);
  await tx.db.execute(sql`set local statement_timeout = '10min'`);
  const latest = await findEdition(tx, month);
  if (!latest) throw new Refusal(409, `The journal of ${month} is not fixed, so it follows today's accounts already.`);
  if (latest.number !== replaces)
    throw new Refusal(409, `The latest edition of ${month} is number ${latest.number}. Look at that one first.`);
  const later = await tx.db
    .selectDistinct({ month: journalEditions.month })
    .from(journalEditions)
    .where(gt(journalEditions.month, month))
    .orderBy(journalEditions.month);
  const reissued: string[] = [];
  for (const { month: each } of [latest, ...(revalue ? later : [])]) {
    const old = (await findEdition(tx, each)) ?? latest;
    const presentation = each === month ? await readPresentation(tx) : old.presentation;
    const run = revalue ? await valueThrough(tx, each, await requireHomeCurrency(tx), "all") : undefined;
    refuseMissing(run?.missing ?? []);
    const valuation = run?.valuation ?? old.valuation;
    if (isDeepStrictEqual([presentation, valuation], [old.presentation, old.valuation])) continue;
    await addEdition(tx, actor, { month: each, number: old.number + 1, reason, presentation, valuation });
    reissued.push(each);
  }
  if (reissued.length === 0) throw new Refusal(409, `Nothing has changed since edition ${replaces} was fixed.`);
  return reissued;
}
