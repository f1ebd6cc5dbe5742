import { and, eq, getTableColumns, sql, type SQL } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { pipelined } from "@/db/pipelined";
import { endpoints, type Endpoint } from "@/db/schema/outbox";
import type { Context, Transaction } from "@/lib/kernel/context";
import { later, SECOND_MS } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import { pinned } from "../backlog";

/** A sender renews its lease at least once a second. A dead one's endpoints are taken over after this long. */
export const LEASE_MS = 4 * SECOND_MS;
/** Names a sender's transaction, which locks its endpoint and so may stand idle no longer than a lease lasts. */
export const SENDER_APPLICATION = "quittance sender";

export interface Lease {
  endpointId: string;
  leaseId: string;
}

/** The pause of the whole outbox spares alerts, which are how people learn of it. */
export const isSwitchedOff = sql<boolean>`(endpoints.paused or endpoints.removed_at is not null
  or (endpoints.kind = 'webhook' and (select outbox_paused from company)))`;

/** The endpoint has something to send and no sender. It reads two index entries. */
export function awaitsSender(now: Date): SQL {
  const ofEndpoint = pinned("endpoint_id", sql`endpoints.id`);
  return sql`not ${isSwitchedOff} and listens_until is null and coalesce(greatest(lease_until, rest_until) <= ${now}, true)
    and ((select ready from backlog where ${ofEndpoint} and ready order by endpoint_id, seq limit 1)
      or (select due_at from backlog where ${ofEndpoint} and due_at is not null
          order by endpoint_id, due_at limit 1) <= ${now})`;
}

/** Takes every endpoint that awaits a sender. */
export async function leaseDueEndpoints(
  ctx: Context,
  kinds: readonly Endpoint["kind"][],
  busy: string[],
): Promise<Lease[]> {
  const now = ctx.now();
  const leaseId = newId(now);
  const rows = await ctx.db.execute<{ id: string }>(sql`
    update endpoints set lease_id = ${leaseId}, lease_until = ${later(now, LEASE_MS)}
    where id = any(array(
      select id from endpoints
      where kind = any(${arrayOf(kinds, "text")}) and id <> all(${arrayOf(busy, "uuid")}) and ${awaitsSender(now)}
      for no key update skip locked))
    returning id`);
  return rows.map(({ id }) => ({ endpointId: id, leaseId }));
}

/** Locks the endpoint, unless another sender has taken it over. */
export async function lockLeased(tx: Transaction, { endpointId, leaseId }: Lease) {
  const limits = sql.raw(
    `set local application_name = '${SENDER_APPLICATION}'; set local idle_in_transaction_session_timeout = ${LEASE_MS}`,
  );
  const lock = tx.db
    .select({ ...getTableColumns(endpoints), switchedOff: isSwitchedOff })
    .from(endpoints)
    .where(and(eq(endpoints.id, endpointId), eq(endpoints.leaseId, leaseId)))
    .for("no key update");
  const [, [endpoint]] = await pipelined([tx.db.execute(limits).execute(), lock.execute()]);
  return endpoint;
}
