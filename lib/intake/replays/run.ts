import { setTimeout as pause } from "node:timers/promises";
import { and, eq, isNull, sql, type SQL } from "drizzle-orm";
import { notifications } from "@/db/schema/inbox";
import { bulkReplays, type BulkReplay, type ReplayResult } from "@/db/schema/replays";
import { queueReplays } from "@/lib/intake/inbox/replay";
import type { Actor } from "@/lib/kernel/access";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { requireOwner } from "@/lib/registers/exceptions/owners";
import { checkCount, chosenNotifications, describeChoice, MAX_NOTIFICATIONS, type ReplayChoice } from "./choice";

export const RUN_BULK_REPLAYS = "run bulk replays";
/**
 * How many replayed notifications are in the inbox's queue at a time, and so the most that still run after a
 * cancellation.
 */
export const SLICE = 1000;
/** Feeding stops while this many are failing and waiting to be tried again. */
const MAX_UNFINISHED = 5 * SLICE;
const LOOK_AGAIN_MS = 100;

type Order = Pick<BulkReplay, "userId" | "ownerId" | "reason" | "scope">;

/** Fixes the notifications and leaves the rest to the worker. With none, it starts nothing. */
export async function replayInBackground(
  tx: Transaction,
  order: Order,
  where: SQL | undefined,
  limit: number | null = null,
): Promise<{ id: string; total: number }> {
  const startedAt = tx.now();
  const id = newId(startedAt);
  const [{ total } = { total: 0 }] = await tx.db.execute<{ total: number }>(sql`
    with added as (
      insert into bulk_replay_items (bulk_replay_id, notification_id, result)
      select ${id}::uuid, id, 'pending' from ${notifications} where ${where ?? sql`true`} limit ${limit}
      returning 1
    )
    select count(*)::int as total from added`);
  if (total === 0) return { id, total };
  await tx.db
    .insert(bulkReplays)
    .values({ ...order, id, status: "running", total, counts: { pending: total }, startedAt });
  wake(tx, RUN_BULK_REPLAYS);
  return { id, total };
}

/** Gives the bulk replay's id. */
export async function startBulkReplay(
  tx: Transaction,
  actor: Actor,
  choice: ReplayChoice & { reason: string; ownerId?: string },
): Promise<string> {
  const { userId } = actor;
  const { reason, ownerId = userId } = choice;
  await requireOwner(tx, ownerId);
  const where = await chosenNotifications(tx, actor, choice);
  const order = { userId, ownerId, reason, scope: describeChoice(choice) };
  const { id, total } = await replayInBackground(tx, order, where, MAX_NOTIFICATIONS + 1);
  checkCount(total);
  if (total === 0) throw new Refusal(422, "No notification matches, so there is nothing to replay.");
  return id;
}

export async function cancelBulkReplay(tx: Transaction, id: string): Promise<boolean> {
  const running = and(eq(bulkReplays.id, id), eq(bulkReplays.status, "running"));
  wake(tx, RUN_BULK_REPLAYS);
  return (await tx.db.update(bulkReplays).set({ status: "canceled" }).where(running).returning()).length > 0;
}

/**
 * Notes the outcome of the replayed notifications that the inbox has finished. Those still in it are counted by their
 * state.
 */
const collectResults = (tx: Transaction, id: string) =>
  tx.db.execute<{ result: ReplayResult | "retrying"; count: number }>(sql`
    with sent as materialized (
      select notification_id, (select state from notifications where id = notification_id) as state
      from bulk_replay_items where bulk_replay_id = ${id} and result = 'queued'
    ), finished as (
      insert into bulk_replay_items (bulk_replay_id, notification_id, result, note)
      select ${id}::uuid, sent.notification_id, last.outcome, last.note from sent, lateral (
        select outcome, note from attempts where notification_id = sent.notification_id order by number desc limit 1
      ) last
      where state not in ('queued', 'retrying')
      on conflict (bulk_replay_id, notification_id) do update set result = excluded.result, note = excluded.note
      returning result
    )
    select result, count(*)::int as count from (
      select result from finished union all select state collate "default" from sent where state in ('queued', 'retrying')
    ) results group by result`);

async function feed(tx: Transaction, replay: BulkReplay, limit: number): Promise<number> {
  const { id, reason, ownerId } = replay;
  const next = await tx.db.execute<{ id: string }>(sql`
    update bulk_replay_items set result = 'queued' where bulk_replay_id = ${id} and notification_id = any(array(
      select notification_id from bulk_replay_items
      where bulk_replay_id = ${id} and result = 'pending' order by notification_id limit ${limit}
    )) returning notification_id as id`);
  return queueReplays(
    tx,
    replay,
    next.map((row) => row.id),
    { reason, ownerId, bulkReplayId: id },
  );
}

/**
 * Takes a bulk replay one step on, in one commit, so that a restart never finds half a step. Says whether the inbox has
 * some of its notifications in hand.
 */
async function advance(tx: Transaction, id: string): Promise<boolean> {
  const [replay] = await tx.db
    .select()
    .from(bulkReplays)
    .where(and(eq(bulkReplays.id, id), isNull(bulkReplays.finishedAt)))
    .for("no key update", { skipLocked: true });
  if (!replay) return false;
  const counts = { ...replay.counts };
  const inInbox = { queued: 0, retrying: 0 };
  for (const { result, count } of await collectResults(tx, id)) {
    if (result === "queued" || result === "retrying") inInbox[result] = count;
    else counts[result] = (counts[result] ?? 0) + count;
  }
  const wanted = replay.status === "running" ? (counts.pending ?? 0) : 0;
  const room = Math.min(SLICE - inInbox.queued, MAX_UNFINISHED - inInbox.queued - inInbox.retrying, wanted);
  const fed = room > 0 ? await feed(tx, replay, room) : 0;
  counts.pending = (counts.pending ?? 0) - fed;
  counts.queued = inInbox.queued + inInbox.retrying + fed;
  const finished = counts.queued === 0 && wanted === 0;
  const status = finished && counts.pending === 0 ? "done" : replay.status;
  await tx.db
    .update(bulkReplays)
    .set({ counts, status, finishedAt: finished ? tx.now() : null })
    .where(eq(bulkReplays.id, id));
  return inInbox.queued + fed > 0;
}

export async function runBulkReplays(ctx: Context): Promise<boolean> {
  const unfinished = await ctx.db
    .select({ id: bulkReplays.id })
    .from(bulkReplays)
    .where(isNull(bulkReplays.finishedAt));
  let busy = false;
  for (const { id } of unfinished) busy = (await transaction(ctx, (tx) => advance(tx, id))) || busy;
  if (busy) await pause(LOOK_AGAIN_MS);
  return busy;
}
