// Tells handlers of what only official records have shown: with the provider's own notifications, else with stand-ins.
import { and, eq, isNull, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { endpoints, missedNotifications, type Endpoint } from "@/db/schema/outbox";
import type { Source } from "@/db/schema/sources";
import { transaction, type Context } from "@/lib/kernel/context";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { groupBy } from "@/lib/kernel/grouping";
import { ApiFailure } from "@/lib/providers/contract/records";
import { providerOf } from "@/lib/providers/registry";
import { noteFindings } from "@/lib/registers/outbox/missed";
import { yieldToStandIns } from "@/lib/registers/outbox/pass-on";
import { storeMessages } from "@/lib/registers/outbox/store";
import { apiAccessOf } from "@/lib/registers/sources/api-access";
import { loadSources } from "@/lib/registers/sources/find";
import { fetchLost, rangeOf, type Lost } from "./fetch-lost";
import { readHistories, startFor, type History } from "./history";
import { makeUp } from "./make-up";
import { findUntold, type Untold } from "./untold";

const BATCH_ROWS = 200;
const LEASE_MS = 10 * MINUTE_MS;
/** With waits that double from a minute, the provider's list is given up for stand-ins after a quarter of an hour. */
const MAX_LIST_TRIES = 5;

type Row = typeof missedNotifications.$inferSelect;

interface Due {
  row: Row;
  endpoint: Endpoint;
  source: Source;
  history: History;
  untold: Untold[];
}

function claim(ctx: Context): Promise<Row[]> {
  const now = ctx.now();
  return ctx.db
    .update(missedNotifications)
    .set({ dueAt: later(now, LEASE_MS), tries: sql`${missedNotifications.tries} + 1` })
    .where(
      sql`(payment_id, endpoint_id) in (
        select payment_id, endpoint_id from missed_notifications where due_at <= ${now}
        order by due_at limit ${BATCH_ROWS} for update skip locked)`,
    )
    .returning();
}

/** A row that was noted again meanwhile has another time, and stays for the next run. */
const asClaimed = ({ paymentId, endpointId, dueAt }: Row) =>
  and(
    eq(missedNotifications.paymentId, paymentId),
    eq(missedNotifications.endpointId, endpointId),
    sql`${missedNotifications.dueAt} = ${dueAt}`,
  );

async function load(ctx: Context, rows: Row[]): Promise<Due[]> {
  const endpointIds = rows.map(({ endpointId }) => endpointId);
  const live = and(isAnyOf(endpoints.id, endpointIds), isNull(endpoints.removedAt));
  const handlers = await ctx.db.select().from(endpoints).where(live);
  const paymentIds = rows.map(({ paymentId }) => paymentId);
  const histories = await readHistories(ctx, paymentIds);
  const payments = [...histories.values()].map(({ payment }) => payment);
  const sources = await loadSources(ctx, payments);
  const due: Due[] = [];
  for (const row of rows) {
    const endpoint = handlers.find(({ id }) => id === row.endpointId);
    const history = histories.get(row.paymentId);
    const source = history && sources(history.payment.sourceId);
    const untold = source ? findUntold(history, startFor(source, row.since)) : [];
    if (endpoint && source && (untold.length > 0 || history.payment.mergedInto))
      due.push({ row, endpoint, source, history, untold });
    else await ctx.db.delete(missedNotifications).where(asClaimed(row));
  }
  return due;
}

/** One reading of the list serves all the payments of a source's account. */
function fetchFor(ctx: Context, source: Source, group: Due[], signal: AbortSignal): Promise<Map<string, Lost[]>> {
  const { archive } = providerOf(source).sender;
  const access = apiAccessOf(ctx, source, signal);
  const now = ctx.now();
  const ranges = group.flatMap(({ row, history, untold }) => {
    if (!archive || untold.length === 0) return [];
    const { from, to } = rangeOf(history, untold, now);
    const start = Math.max(+from, startFor(source, row.since), +now - archive.keepsMs);
    return start <= +to ? { start, end: +to } : [];
  });
  if (!access || ranges.length === 0) return Promise.resolve(new Map<string, Lost[]>());
  const from = new Date(Math.min(...ranges.map(({ start }) => start)));
  const to = new Date(Math.max(...ranges.map(({ end }) => end)));
  const histories = group.map(({ history }) => history);
  return fetchLost(source, access, histories, { from, to });
}

/** Under the payment's lock it looks again, since the provider's own notification may have come meanwhile. */
function settle(ctx: Context, { row, endpoint, source }: Due, listed: Lost[]): Promise<void> {
  return transaction(ctx, async (tx) => {
    await tx.db.execute(sql`select from payments where id = ${row.paymentId} for no key update`);
    const history = (await readHistories(tx, [row.paymentId])).get(row.paymentId);
    const survivorId = history?.payment.mergedInto;
    if (survivorId) await noteFindings(tx, [{ ...row, paymentId: survivorId, byLookup: false }], row.background);
    const start = startFor(source, row.since);
    const untold = history ? findUntold(history, start) : [];
    // The provider dates its list by the second.
    const fetched = listed.filter(({ sentAt }) => +sentAt >= Math.floor(start / 1000) * 1000);
    const made = history && untold.length > 0 ? await makeUp(tx, { endpoint, source, history, untold, fetched }) : null;
    await yieldToStandIns(tx, made?.messages ?? []);
    await storeMessages(tx, made?.messages ?? [], row.background);
    if (made?.cause)
      await tx.db.update(missedNotifications).set({ dueAt: null, cause: made.cause }).where(asClaimed(row));
    else await tx.db.delete(missedNotifications).where(asClaimed(row));
  });
}

async function putOff(ctx: Context, row: Row, cause: string): Promise<void> {
  const dueAt = later(ctx.now(), MINUTE_MS * 2 ** Math.min(row.tries - 1, MAX_LIST_TRIES));
  await ctx.db.update(missedNotifications).set({ dueAt, cause }).where(asClaimed(row));
}

async function tellGroup(ctx: Context, source: Source, group: Due[], signal: AbortSignal): Promise<void> {
  const listed = await fetchFor(ctx, source, group, signal).catch((error: unknown) => {
    if (error instanceof ApiFailure) return error;
    throw error;
  });
  for (const due of group) {
    const { row } = due;
    if (listed instanceof ApiFailure && row.tries < MAX_LIST_TRIES) {
      await putOff(ctx, row, `The provider’s list of notifications could not be read. ${listed.message}`);
      continue;
    }
    const found = listed instanceof ApiFailure ? [] : (listed.get(row.paymentId) ?? []);
    // One record that cannot be made into a notification must not hold back the others.
    await settle(ctx, due, found).catch((err: unknown) => {
      ctx.log.error({ err, paymentId: row.paymentId }, "a lost notification could not be made up for");
      return putOff(ctx, row, "Making up for its notification failed. The log says why.");
    });
  }
}

export async function tellMissed(ctx: Context, signal: AbortSignal): Promise<boolean> {
  const rows = await claim(ctx);
  if (rows.length === 0) return false;
  const due = (await load(ctx, rows)).sort((a, b) => +a.history.payment.createdAt - +b.history.payment.createdAt);
  for (const group of groupBy(due, ({ source, history }) => `${source.id} ${history.payment.account}`).values())
    if (group[0]) await tellGroup(ctx, group[0].source, group, signal);
  return rows.length === BATCH_ROWS;
}
