import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import type { Origin } from "@/db/schema/inbox";
import type { Context } from "@/lib/kernel/context";
import { later, SECOND_MS } from "@/lib/kernel/durations";
import type { Reading } from "@/lib/providers/contract/facts";
import { PROVIDERS } from "@/lib/providers/registry";

export const MAX_BATCH_ROWS = 500;
/** As many about one payment as are booked in about a second. */
const MAX_CROWDED_BATCH_ROWS = 8 * MAX_BATCH_ROWS;
const MAX_BATCH_BYTES = 8 * 1024 * 1024;
/** How long work stays with a worker that may have died. A late worker finds its lease gone and writes nothing. */
export const LEASE_MS = 8 * SECOND_MS;
/** A larger batch takes longer. Taken over, it would be done again in small ones, each of which reads all the facts. */
export const CROWDED_LEASE_MS = 24 * SECOND_MS;

/** A notification with all that processing needs. Times are Postgres's text. */
export type Claimed = {
  id: string;
  sourceId: number;
  externalId: string;
  type: string;
  origin: Origin;
  receivedAt: string;
  sentAt: string | null;
  processedAt: string | null;
  appliedAt: string | null;
  awaitsPayment: boolean;
  tries: number;
  attempts: number;
  facts: Reading | null;
  paymentId: string | null;
  ownerId: string | null;
  /** Null once it has expired. */
  body: Buffer | null;
  /** JSON. Read only for a provider that `readsHeaders`. */
  headers: string | null;
  /** A person's mended copy, which is read in the body's place. */
  correction: Buffer | null;
  /** What a call to the provider brought, and when that began. */
  answer?: Buffer | null;
  answeredAt?: string | null;
};

const READ_HEADERS = Object.entries(PROVIDERS).flatMap(([name, { readsHeaders }]) => (readsHeaders ? `'${name}'` : []));

const CLAIMED_COLUMNS = sql.raw(`
  n.id, n.source_id as "sourceId", n.external_id as "externalId", n.type, n.origin, n.received_at as "receivedAt",
  n.sent_at as "sentAt", n.processed_at as "processedAt", n.applied_at as "appliedAt",
  n.awaits_payment as "awaitsPayment", n.tries, n.attempts, n.facts, n.payment_id as "paymentId", n.owner_id as "ownerId",
  (select body from receipts where notification_id = n.id and id = n.id) as body,
  case when n.source_id = any(array(select id from sources where provider in (${READ_HEADERS.join(", ")})))
    then (select headers from receipts where notification_id = n.id and id = n.id) end as headers,
  (select body from corrections where n.correction_id is not null and id = n.correction_id) as correction,
  (select body from call_attempts where n.answer_id is not null and notification_id = n.id and id = n.answer_id) as answer,
  (select at from call_attempts where n.answer_id is not null and notification_id = n.id and id = n.answer_id) as "answeredAt"`);

const byArrival = <T extends Claimed>(rows: T[]): T[] => rows.sort((a, b) => (a.id < b.id ? -1 : 1));

/**
 * Leases what is due, live traffic first, and commits that before any work, so that a crash leaves a trace.
 * A first try is counted here. A later one is marked `isRetry`, and `beginRetry` counts it.
 * With `crowdLeaseId` it takes only those that were set aside under that lease, and more of them.
 */
export async function claimBatch(
  ctx: Context,
  leaseId: string,
  crowdLeaseId?: string,
): Promise<(Claimed & { isRetry: boolean })[]> {
  const now = ctx.now();
  const [maxRows, leaseMs, isFree] = crowdLeaseId
    ? [MAX_CROWDED_BATCH_ROWS, CROWDED_LEASE_MS, sql`lease_id = ${crowdLeaseId}`]
    : [MAX_BATCH_ROWS, LEASE_MS, sql`(lease_until is null or lease_until <= ${now})`];
  // `for update` would block the receipts of repeats, through their foreign key.
  const due = (background: boolean, limit: ReturnType<typeof sql>) => sql`
    select id, body_bytes, tries from notifications
    where background = ${sql.raw(String(background))} and due_at <= ${now} and ${isFree}
    order by due_at limit ${limit} for no key update skip locked`;
  const most = sql.raw(String(maxRows));
  const rows = await ctx.db.execute<Claimed & { isRetry: boolean }>(sql`
    with live as (${due(false, most)}), bulk as (${due(true, sql`${most} - (select count(*) from live)`)}),
    picked as (
      select id, tries > 0 as "isRetry", sum(body_bytes) over (rows unbounded preceding) - body_bytes as bytes_before
      from (select * from live union all select * from bulk) due
    )
    update notifications n set lease_id = ${leaseId}, lease_until = ${later(now, leaseMs)},
      tries = greatest(n.tries, 1), attempts = n.attempts + (n.tries = 0)::integer
    where n.id = any(array(select id from picked where bytes_before < ${MAX_BATCH_BYTES}))
    returning n.id in (select id from picked where "isRetry") as "isRetry", ${CLAIMED_COLUMNS}`);
  return byArrival(rows);
}

/** Reads notifications as a claim would, but leases none. A preview uses this. */
export async function readUnclaimed(ctx: Context, ids: string[]): Promise<Claimed[]> {
  return byArrival(
    await ctx.db.execute<Claimed>(
      sql`select ${CLAIMED_COLUMNS} from notifications n where n.id = any(${arrayOf(ids, "uuid")})`,
    ),
  );
}
