// A handler also lives on events that no reconciliation shows, such as a subscription's end. Where its provider lists
// its events, those that never came are put through the inbox like any other.
import { and, eq, isNotNull, isNull, lte, or, sql } from "drizzle-orm";
import { eventLists } from "@/db/schema/inbox";
import { endpoints } from "@/db/schema/outbox";
import { sources, type Source } from "@/db/schema/sources";
import { storeAll, type Incoming } from "@/lib/intake/inbox/store";
import { spellTime } from "@/lib/kernel/calendar/days";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { groupBy } from "@/lib/kernel/grouping";
import { newId } from "@/lib/kernel/ids";
import { ApiFailure, type Range } from "@/lib/providers/contract/records";
import { providerOf } from "@/lib/providers/registry";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { apiAccessOf } from "@/lib/registers/sources/api-access";
import { findLost, MAX_LOST, withoutKnown, type Watch } from "./find-lost";

/** The provider's own delivery is given this long. */
const GRACE_MS = HOUR_MS;
const EVERY_MS = 15 * MINUTE_MS;
const MAX_RANGE_MS = DAY_MS;
const FAILURES_TO_REPORT = 4;
const TYPES_NAMED = 10;

const unreadKey = ({ id }: Source) => `events_unread:${id}`;
const rowOf = ({ id }: Source) => eq(eventLists.sourceId, id);

/** `since` is when the first handler was added. What happened earlier went straight to it. */
async function findDue(ctx: Context): Promise<(Watch & { since: Date })[]> {
  const rows = await ctx.db
    .select({ source: sources, types: endpoints.types, createdAt: endpoints.createdAt })
    .from(endpoints)
    .innerJoin(sources, sql`${sources.id} = ${endpoints.sourceIds}[1]`)
    .leftJoin(eventLists, eq(eventLists.sourceId, sources.id))
    .where(
      and(
        and(eq(endpoints.format, "provider"), isNull(endpoints.removedAt), isNull(endpoints.listensUntil)),
        and(isNotNull(sources.sealedApiKey), isNull(sources.archivedAt)),
        or(isNull(eventLists.dueAt), lte(eventLists.dueAt, ctx.now())),
      ),
    )
    .orderBy(endpoints.createdAt);
  return [...groupBy(rows, ({ source }) => source.id).values()].flatMap((handlers) =>
    handlers.slice(0, 1).map(({ source, createdAt }) => ({ source, handlers, since: createdAt })),
  );
}

/** Nothing, if another worker was first. */
async function claim(ctx: Context, source: Source, since: Date) {
  const dueAt = later(ctx.now(), EVERY_MS);
  const [row] = await ctx.db
    .insert(eventLists)
    .values({ sourceId: source.id, readThrough: since, dueAt })
    .onConflictDoUpdate({ target: eventLists.sourceId, set: { dueAt }, setWhere: lte(eventLists.dueAt, ctx.now()) })
    .returning();
  return row;
}

async function takeIn(tx: Transaction, source: Source, found: Incoming[]): Promise<void> {
  const receivedAt = tx.now();
  const lost = await withoutKnown(tx, source, found);
  if (lost.length === 0) return;
  // New ids, since they decide the order of processing.
  await storeAll(
    tx,
    lost.map((event) => ({ ...event, id: newId(receivedAt), receivedAt, origin: "listed" })),
  );
  const types = [...new Set(lost.map(({ type }) => type))].slice(0, TYPES_NAMED).join(", ");
  await raiseExceptions(tx, [
    {
      key: `events_lost:${source.id}`,
      kind: "events_lost",
      sourceId: source.id,
      fault: "Notifications never came.",
      cause: `The provider lists events that never came, from ${spellTime(lost[0]?.sentAt ?? receivedAt)} on: ${types}. Quittance fetched ${lost.length}.`,
      link: `/sources/${source.slug}`,
    },
  ]);
}

async function noteFailure(tx: Transaction, source: Source, failures: number, { message }: ApiFailure): Promise<void> {
  await tx.db.update(eventLists).set({ failures }).where(rowOf(source));
  if (failures < FAILURES_TO_REPORT) return;
  const fault = "The provider's list of events cannot be read.";
  const cause = `${fault} Until it can, its handlers may miss events that never came. ${message}`;
  const link = `/sources/${source.slug}`;
  await raiseExceptions(tx, [
    { key: unreadKey(source), kind: "events_unread", sourceId: source.id, fault, cause, link },
  ]);
}

/** Says whether more is left to read. */
async function noteReading(tx: Transaction, source: Source, { to }: Range, lost: Incoming[], end: number) {
  const readThrough = lost[MAX_LOST - 1]?.sentAt ?? to;
  const hasMore = lost.length === MAX_LOST || +readThrough < end;
  // The row is the lock, where a reading has lasted until another worker began the next.
  await tx.db
    .update(eventLists)
    .set({ readThrough, failures: 0, dueAt: later(tx.now(), hasMore ? 0 : EVERY_MS) })
    .where(rowOf(source));
  await takeIn(tx, source, lost);
  await healExceptions(tx, [{ key: unreadKey(source), because: "The list was read." }]);
  return hasMore;
}

async function readList(ctx: Context, watch: Watch, since: Date, signal: AbortSignal): Promise<boolean> {
  const { source } = watch;
  const { archive } = providerOf(source).sender;
  const access = archive && apiAccessOf(ctx, source, signal);
  const row = access && (await claim(ctx, source, since));
  if (!row) return false;
  const end = +ctx.now() - GRACE_MS;
  const start = Math.max(+row.readThrough, +since, +(source.booksStartAt ?? 0), +ctx.now() - archive.keepsMs);
  if (start >= end) return false;
  const range = { from: new Date(start), to: new Date(Math.min(end, start + MAX_RANGE_MS)) };
  try {
    const lost = await findLost(ctx, watch, access, range);
    return await transaction(ctx, (tx) => noteReading(tx, source, range, lost, end));
  } catch (error) {
    if (!(error instanceof ApiFailure)) throw error;
    await transaction(ctx, (tx) => noteFailure(tx, source, row.failures + 1, error));
    return false;
  }
}

export const eventListDuty: Duty = {
  name: "fetch lost events",
  everyMs: MINUTE_MS,
  async run(ctx, signal) {
    let hasMore = false;
    for (const { since, ...watch } of await findDue(ctx)) if (await readList(ctx, watch, since, signal)) hasMore = true;
    return hasMore;
  },
};
