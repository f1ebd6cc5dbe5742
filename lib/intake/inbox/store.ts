import { sql } from "drizzle-orm";
import { arrayOf, inSource } from "@/db/bulk";
import { receipts, type Origin } from "@/db/schema/inbox";
import {
  BRIEF_WAIT_MS,
  LOCK_WAIT_MS,
  transaction,
  withPreparedPlans,
  type Context,
  type Transaction,
} from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { CARRY_OVER } from "@/lib/kernel/group-commit";
import { raiseExceptions } from "@/lib/registers/exceptions/raise";

export const PROCESS_INBOX = "process inbox";

export interface Incoming {
  /** The receipt's id, and the notification's if it is new. */
  id: string;
  sourceId: number;
  externalId: string;
  type: string;
  origin: Origin;
  fingerprint: string;
  receivedAt: Date;
  sentAt: Date | undefined;
  /** JSON on one line. */
  headers?: string;
  body: Buffer;
  /** JSON, for an official record, which comes already read. */
  facts?: string;
  background?: boolean;
}

export interface Stored {
  notificationId: string;
  receipt: (typeof receipts.$inferSelect)["kind"];
}

/** Inserts the batch. Gives a row for each item whose delivery identity was already taken, and none for the others. */
function insertAll(ctx: Context, batch: Incoming[], lockWaitMs: number | undefined) {
  const column = (type: string, pick: (item: Incoming) => Parameters<typeof arrayOf>[0][number]) =>
    arrayOf(batch.map(pick), type);
  // Bodies and headers are each sent joined into one value, since Postgres is slow to parse long items of an array.
  const bodies = Buffer.concat(batch.map(({ body }) => body));
  const headers = batch.map((item) => item.headers ?? "").join("\n");
  // Set from within, the limit costs no round trip and ends with the statement's own transaction.
  const limited =
    lockWaitMs === undefined
      ? sql``
      : sql`where (select set_config('lock_timeout', ${String(lockWaitMs)}, true)) is not null`;
  // A repeat's insert waits for whoever is writing its original. Looking first avoids that, at a price.
  const onlyUnknown =
    lockWaitMs === undefined || lockWaitMs >= LOCK_WAIT_MS
      ? sql``
      : sql`where (select true from notifications where external_id = incoming.external_id and ${inSource(sql`incoming.source_id`)} limit 1) is null`;
  // A listed event may be in another API version than the one that is sent, so its id alone makes that a repeat.
  // Inserting in the order of the unique key keeps overlapping batches from deadlocking.
  return withPreparedPlans(ctx, batch.length).db.execute<{
    id: string;
    notification_id: string | null;
    same: boolean | null;
  }>(sql`
    with incoming as (
      select id, source_id, external_id, type, origin, fingerprint, received_at, sent_at, facts, background, headers, body_bytes,
        substring(${bodies}::bytea from (sum(body_bytes) over (rows unbounded preceding))::integer - body_bytes + 1 for body_bytes) as body
      from unnest(
        ${column("uuid", (item) => item.id)}, ${column("integer", (item) => item.sourceId)},
        ${column("text", (item) => item.externalId)}, ${column("text", (item) => item.type)},
        ${column("text", (item) => item.origin)}, ${column("text", (item) => item.fingerprint)},
        ${column("timestamptz", (item) => item.receivedAt.toISOString())},
        ${column("timestamptz", (item) => item.sentAt?.toISOString())},
        string_to_array(${headers}, chr(10), ''), ${column("integer", (item) => item.body.length)},
        ${column("json", (item) => item.facts)}, ${column("boolean", (item) => item.background ?? false)}
      ) as given(id, source_id, external_id, type, origin, fingerprint, received_at, sent_at, headers, body_bytes, facts, background)
      ${limited}
    ), created as (
      insert into notifications
        (id, source_id, external_id, type, origin, fingerprint, body_bytes, received_at, sent_at, state, due_at, facts, background)
      select id, source_id, external_id, type, origin, fingerprint, body_bytes, received_at, sent_at, 'queued', received_at, facts, background
      from incoming ${onlyUnknown} order by external_id collate "C", source_id, id
      on conflict (external_id, source_id) do nothing
      returning id, source_id, external_id, fingerprint
    ), matched as (
      select incoming.*, coalesce(created.id, known.id) as notification_id,
        coalesce(created.fingerprint, known.fingerprint) = incoming.fingerprint or known.origin = 'listed' as same
      from incoming
      left join created using (source_id, external_id)
      left join lateral (
        select id, fingerprint, origin from notifications
        where created.id is null and external_id = incoming.external_id and ${inSource(sql`incoming.source_id`)} limit 1
      ) known on true
    ), receipted as (
      insert into receipts (notification_id, id, source_id, kind, received_at, sent_at, headers, body)
      select notification_id, id, source_id, case when id = notification_id then 'first' else 'repeat' end,
        received_at, sent_at, headers, case when id = notification_id then body end
      from matched where same
    )
    select id, notification_id, same from matched where id is distinct from notification_id`);
}

function storeConflict(ctx: Context, notificationId: string, item: Incoming, lockWaitMs?: number): Promise<void> {
  const { id, sourceId, receivedAt, sentAt, headers, body } = item;
  return transaction(
    ctx,
    async (tx) => {
      await tx.db
        .insert(receipts)
        .values({ notificationId, id, sourceId, kind: "conflict", receivedAt, sentAt, headers, body });
      await raiseExceptions(tx, [
        {
          key: `conflict:${notificationId}:${item.fingerprint}`,
          kind: "conflicting_repeat",
          cause: `The id ${item.externalId} came again with other content. Both bodies are kept; only the first is booked.`,
          fault: "A known id came again with other content.",
          sourceId,
          notificationId,
        },
      ]);
    },
    { lockWaitMs },
  );
}

/**
 * Stores notifications and their receipts in one statement. A repeat that races its original's commit cannot see the
 * original yet, and is handed back for the next statement.
 */
export async function storeBatch(
  ctx: Context,
  batch: Incoming[],
  lockWaitMs?: number,
): Promise<(Stored | Error | typeof CARRY_OVER)[]> {
  const notNew = new Map((await insertAll(ctx, batch, lockWaitMs)).map((row) => [row.id, row]));
  if (notNew.size < batch.length) wake(ctx, PROCESS_INBOX);
  const results: (Stored | Error | typeof CARRY_OVER)[] = [];
  for (const item of batch) {
    const row = notNew.get(item.id);
    if (!row) results.push({ notificationId: item.id, receipt: "first" });
    else if (!row.notification_id) results.push(CARRY_OVER);
    else if (row.same) results.push({ notificationId: row.notification_id, receipt: "repeat" });
    else {
      const stored = { notificationId: row.notification_id, receipt: "conflict" as const };
      results.push(
        await storeConflict(ctx, stored.notificationId, item, lockWaitMs && BRIEF_WAIT_MS).then(
          () => stored,
          (error: Error) => error,
        ),
      );
    }
  }
  return results;
}

/** Stores notifications within the caller's transaction, and gives a result for each, in their order. */
export async function storeAll(tx: Transaction, items: Incoming[]): Promise<Stored[]> {
  if (items.length === 0) return [];
  const results = await storeBatch(tx, items);
  const carried = await storeAll(
    tx,
    items.filter((_, index) => results[index] === CARRY_OVER),
  );
  return results.flatMap((result) => {
    if (result instanceof Error) throw result;
    return result === CARRY_OVER ? carried.splice(0, 1) : [result];
  });
}
