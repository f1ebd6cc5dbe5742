// Chooses what an endpoint is sent next. The caller holds the endpoint's lock.
import { and, eq, lte, sql, type SQL } from "drizzle-orm";
import { arrayOf, isAnyOf } from "@/db/bulk";
import { backlog, type Endpoint, type MessageOrigin } from "@/db/schema/outbox";
import type { Transaction } from "@/lib/kernel/context";
import { headOfSubject, inIndexOrder, pinned } from "../backlog";
import { isProbed, slotsOf } from "./pace";

export interface Outgoing {
  seq: number;
  id: string;
  type: string;
  subjectId: string;
  /** Null only if retention took it while it waited. */
  body: string | null;
  attempts: number;
  acknowledged: boolean;
  ownerId: string | null;
  origin: MessageOrigin | null;
  notificationId: string | null;
  background: boolean;
}

export interface Picked {
  outgoing: Outgoing[];
  /** Some messages had to wait for earlier ones about their subject, so more may be ready beyond them. */
  lookAgain?: boolean;
  /** In strict order, nothing can leave before the oldest message is due. */
  blockedUntil?: Date | null;
}

type Candidate = Omit<Outgoing, "seq"> & { seq: string; leads: boolean };

/** A provider's body may be a mebibyte, so a count alone would let a sender hold gigabytes. */
const MAX_HELD_BYTES = 64 * 1024 * 1024;

/** The first of `chosen`, as far as there is room for their bodies beside those `held`. */
async function read(tx: Transaction, endpointId: string, chosen: SQL, held: Outgoing[]) {
  const room = held.reduce((left, { body }) => left - (body?.length ?? 0), MAX_HELD_BYTES);
  const rows = await inIndexOrder(tx, ({ db }) =>
    db.execute<Pick<Candidate, keyof Candidate>>(sql`
    select seq, subject_id as "subjectId", attempts, acknowledged, owner_id as "ownerId",
      background and not urgent as background, id, type, body, origin, notification_id as "notificationId",
      sized.seq = ${headOfSubject(endpointId, sql`sized.subject_id`)} as leads
    from (
      select chosen.*, message.*, sum(bytes) over (rows unbounded preceding) - bytes as bytes_before
      from (${chosen}) chosen,
        lateral (
          select id, type, body, origin, notification_id, coalesce(octet_length(body), 0) as bytes from messages
          where endpoint_id = ${endpointId} and seq = chosen.seq limit 1) message) sized
    where bytes_before < ${room}`),
  );
  return rows.map((row) => ({ ...row, seq: Number(row.seq) }));
}

const isNotHeld = (held: Outgoing[]) =>
  sql`seq <> all(${arrayOf(
    held.map(({ seq }) => seq),
    "bigint",
  )})`;

/** The oldest messages, as far as the first that is not due. Several may be about one subject. */
async function pickInStrictOrder(
  tx: Transaction,
  endpointId: string,
  held: Outgoing[],
  count: number,
): Promise<Picked> {
  const oldest = (state: string) => sql`(
    select seq, ready, due_at from backlog where endpoint_id = ${endpointId} and ${pinned("state", state)}
      and ${isNotHeld(held)}
    order by state, seq limit ${count})`;
  const rows = await inIndexOrder(tx, ({ db }) =>
    db.execute<{ seq: string; ready: boolean; due_at: string | null }>(
      sql`${oldest("queued")} union all ${oldest("retrying")}`,
    ),
  );
  const line = rows.toSorted((a, b) => Number(a.seq) - Number(b.seq)).slice(0, count);
  const firstNotDue = line.findIndex(({ ready }) => !ready);
  const due = (firstNotDue < 0 ? line : line.slice(0, firstNotDue)).map(({ seq }) => seq);
  if (due.length === 0) {
    const dueAt = held.length === 0 && line[0]?.due_at;
    return { outgoing: [], blockedUntil: dueAt ? new Date(dueAt) : null };
  }
  const chosen = sql`select line.* from unnest(${arrayOf(due, "bigint")}) due,
    lateral (select * from backlog where seq = due limit 1) line`;
  return { outgoing: await read(tx, endpointId, chosen, held) };
}

/** Up to `count` messages beside those `held`, oldest first. Unless order is strict, each is the first in line for its subject. */
export async function pickNext(tx: Transaction, endpoint: Endpoint, held: Outgoing[], count: number): Promise<Picked> {
  const oneAtATime = isProbed(endpoint);
  if (oneAtATime && held.length > 0) return { outgoing: [] };
  await tx.db
    .update(backlog)
    .set({ ready: true, dueAt: null })
    .where(and(eq(backlog.endpointId, endpoint.id), lte(backlog.dueAt, tx.now())));
  if (endpoint.strictOrder) return pickInStrictOrder(tx, endpoint.id, held, oneAtATime ? 1 : count);

  // Every other probe takes the newest, so that old messages which always fail cannot pass for a dead endpoint.
  const direction = sql.raw(oneAtATime && endpoint.failures % 2 === 1 ? "desc" : "asc");
  const first = (condition: SQL, most = count) => sql`(
    select * from backlog
    where ${pinned("endpoint_id", endpoint.id)} and ${condition} and ${isNotHeld(held)}
    order by endpoint_id ${direction}, seq ${direction} limit ${most})`;
  // A backfill fills at most half of what a sender holds, which leaves room for live messages.
  const spare = Math.min(Math.ceil((held.length + count) / 2), 2 * slotsOf(endpoint)) - held.length;
  const chosen = sql`${first(sql`urgent`)} union all ${first(sql`ready and not urgent and not background`)}
    union all ${first(sql`ready and not urgent and background`, Math.max(spare, 0))} limit ${count}`;
  const candidates = await read(tx, endpoint.id, chosen, held);

  const behind = candidates.filter(({ leads }) => !leads).map(({ seq }) => seq);
  if (behind.length > 0)
    await tx.db.update(backlog).set({ ready: false, urgent: false }).where(isAnyOf(backlog.seq, behind));
  // A replay can put an old message ahead of a newer one that is already on its way.
  const busySubjects = new Set(held.map(({ subjectId }) => subjectId));
  const outgoing = candidates.filter(({ leads, subjectId }) => leads && !busySubjects.has(subjectId));
  return { outgoing: oneAtATime ? outgoing.slice(0, 1) : outgoing, lookAgain: behind.length > 0 };
}
