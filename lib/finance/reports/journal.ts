import { and, desc, eq, gte, inArray, isNotNull, lt, lte, or, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { arrayOf } from "@/db/bulk";
import { ACCOUNTS, ledgerTotals, TRANSFER_KINDS, transfers } from "@/db/schema/ledger";
import { payments } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { currency, day, id, month, sourceSlug } from "@/lib/kernel/api/fields";
import { readCursor, toPage, type Page } from "@/lib/kernel/api/paging";
import { addDays, startOfDay } from "@/lib/kernel/calendar/days";
import { periodOf } from "@/lib/kernel/calendar/months";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { showTransfer, transferView } from "@/lib/registers/ledger/view";
import { findSource } from "@/lib/registers/sources/find";
import { isMovement } from "./figures";
import { GROUP_NAMES } from "./movement-groups";
import { booksMode } from "./scope";

export const journalFilter = z.object({
  mode: booksMode,
  first: day.optional().describe("The first day, in the company's time zone."),
  last: day.optional().describe("The last day, which is included."),
  source: sourceSlug.optional(),
  account: z.enum(ACCOUNTS).optional().describe("On either side."),
  kind: z
    .enum([...TRANSFER_KINDS, ...GROUP_NAMES])
    .optional()
    .describe("Or a line of a roll-forward that holds several."),
  currency: currency.optional(),
  late: z.boolean().optional().describe("Only what belongs to a month that was closed when it arrived."),
  belongsTo: month.optional().describe("Only what belongs to this month and arrived after its close."),
});
type Filter = z.infer<typeof journalFilter>;
type Query = Filter & { cursor?: string; limit: number };

export const journalRow = z.object({
  day: z.string().describe("On which it took effect, in the company's time zone."),
  ...transferView.shape,
  source: z.string().nullable(),
  externalId: z.string().nullable().describe("The provider's id for its payment."),
  reference: z.string().nullable(),
});
export type JournalRow = z.infer<typeof journalRow>;

const dayIn = (timeZone: string) => sql<string>`(${transfers.effectiveAt} at time zone ${timeZone})::date::text`;

async function readRows(ctx: Context, timeZone: string, where: SQL | undefined, limit: number): Promise<JournalRow[]> {
  const rows = await ctx.db
    .select({
      transfer: transfers,
      day: dayIn(timeZone),
      source: sources.slug,
      externalId: payments.externalId,
      reference: payments.reference,
    })
    .from(transfers)
    .leftJoin(sources, eq(sources.id, transfers.sourceId))
    .leftJoin(payments, eq(payments.id, transfers.paymentId))
    .where(where)
    .orderBy(desc(transfers.effectiveAt), desc(transfers.id))
    .limit(limit);
  return rows.map(({ transfer, ...joined }) => ({ ...showTransfer(transfer), ...joined }));
}

export async function readTransfer(ctx: Context, transferId: string): Promise<JournalRow> {
  const { timeZone } = await readCompany(ctx);
  const [row] = await readRows(ctx, timeZone, eq(transfers.id, transferId), 1);
  return found(row, "transfer");
}

function matching(table: typeof transfers | typeof ledgerTotals, filter: Filter, sourceId: number | undefined) {
  const { mode, account, kind, currency } = filter;
  return and(
    eq(table.mode, mode),
    sourceId === undefined ? undefined : eq(table.sourceId, sourceId),
    account && or(eq(table.debit, account), eq(table.credit, account)),
    kind && isMovement(kind),
    currency ? eq(table.currency, currency) : undefined,
  );
}

export const matchingTotals = (filter: Filter, sourceId: number | undefined) =>
  and(
    matching(ledgerTotals, filter, sourceId),
    filter.first ? gte(ledgerTotals.day, filter.first) : undefined,
    filter.last ? lte(ledgerTotals.day, filter.last) : undefined,
  );

/**
 * The latest days that hold a page of matches, from the roll-up. Only those are read from the ledger, so a rare
 * match costs no walk through the days without one, and no filter needs an index that every payment would pay for.
 */
async function daysWithMatches(ctx: Context, query: Query, sourceId: number | undefined, cursorDay?: string) {
  const { day, count, kind } = ledgerTotals;
  const days = await ctx.db
    .select({ day, count: sql`sum(${count})`.mapWith(Number), kinds: sql<string>`string_agg(distinct ${kind}, ' ')` })
    .from(ledgerTotals)
    .where(and(matchingTotals(query, sourceId), cursorDay ? lte(day, cursorDay) : undefined))
    .groupBy(day)
    .orderBy(desc(day))
    .limit(query.limit + 2);
  let matches = 0;
  return days.filter((each) => {
    const isNeeded = matches <= query.limit;
    if (each.day !== cursorDay) matches += each.count;
    return isNeeded;
  });
}

function arrivedLate({ first, last, belongsTo }: Query, timeZone: string): SQL | undefined {
  const { effectiveAt, belongsAt } = transfers;
  const period = belongsTo ? periodOf(belongsTo, timeZone) : undefined;
  return and(
    isNotNull(belongsAt),
    period && and(gte(belongsAt, period.from), lt(belongsAt, period.to)),
    first ? gte(effectiveAt, startOfDay(first, timeZone)) : undefined,
    last ? lt(effectiveAt, startOfDay(addDays(last, 1), timeZone)) : undefined,
  );
}

/** Newest first, by the time of taking effect. */
export async function listJournal(ctx: Context, query: Query): Promise<Page<JournalRow>> {
  const { timeZone } = await readCompany(ctx);
  const sourceId = query.source ? (await findSource(ctx, query.source)).id : undefined;
  const previous = query.cursor ? await readTransfer(ctx, readCursor(query.cursor, id)) : undefined;
  const wanted = and(
    matching(transfers, query, sourceId),
    previous &&
      sql`(${transfers.effectiveAt}, ${transfers.id}) < (${previous.effectiveAt}::timestamptz, ${previous.id}::uuid)`,
  );
  const pageWhere = async (where: SQL | undefined) =>
    toPage(await readRows(ctx, timeZone, where, query.limit + 1), query.limit, (row) => row.id);
  if (query.late || query.belongsTo) return pageWhere(and(wanted, arrivedLate(query, timeZone)));

  const days = await daysWithMatches(ctx, query, sourceId, previous?.day);
  if (days.length === 0) return { data: [], nextCursor: null };
  const edges = (after: number) =>
    arrayOf(
      days.map(({ day }) => startOfDay(addDays(day, after), timeZone).toISOString()),
      "timestamptz",
    );
  // Naming the kinds lets Postgres use the index of uncommon ones.
  const kinds = TRANSFER_KINDS.filter((kind) => days.some((each) => each.kinds.split(" ").includes(kind)));
  return pageWhere(sql`${transfers.id} = any(array(
    select matches.id from unnest(${edges(0)}, ${edges(1)}) days(starts, ends) cross join lateral (
      select id from transfers where effective_at >= starts and effective_at < ends and ${and(wanted, inArray(transfers.kind, kinds))}
      order by effective_at desc, id desc limit ${query.limit + 1}
    ) matches))`);
}
