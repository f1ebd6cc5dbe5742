import { and, eq, isNull } from "drizzle-orm";
import { backlog, endpoints, messages, type Endpoint } from "@/db/schema/outbox";
import type { Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { found } from "@/lib/kernel/refusal";
import { healExceptions } from "@/lib/registers/exceptions/raise";
import { goneKey, undeliveredKey } from "../sending/exceptions";
import { OUTBOX_DUTY } from "../store";

export const isWebhook = and(eq(endpoints.kind, "webhook"), isNull(endpoints.removedAt));

/** Locks an endpoint, which holds off its sender until the transaction ends. */
export async function lockEndpoint(tx: Transaction, id: string): Promise<Endpoint> {
  const [endpoint] = await tx.db
    .select()
    .from(endpoints)
    .where(and(eq(endpoints.id, id), isWebhook))
    .for("no key update");
  return found(endpoint, "endpoint");
}

/** Whatever a person changes may be the cure, so it also ends the endpoint's rest. */
export async function changeEndpoint(
  tx: Transaction,
  { id }: Endpoint,
  changes: Partial<Endpoint> = {},
): Promise<void> {
  await tx.db
    .update(endpoints)
    .set({ ...changes, restUntil: null })
    .where(eq(endpoints.id, id));
  wake(tx, OUTBOX_DUTY);
}

/** Removes an endpoint. Its messages stay on record. Those that were waiting are never sent. */
export async function removeEndpoint(tx: Transaction, endpoint: Endpoint): Promise<void> {
  await changeEndpoint(tx, endpoint, { removedAt: tx.now() });
  const undelivered = await tx.db
    .select({ id: messages.id })
    .from(backlog)
    .innerJoin(messages, and(eq(messages.endpointId, backlog.endpointId), eq(messages.seq, backlog.seq)))
    .where(and(eq(backlog.endpointId, endpoint.id), eq(backlog.state, "undelivered")));
  const keys = new Set([goneKey(endpoint), ...undelivered.map(({ id }) => undeliveredKey(endpoint, id))]);
  await healExceptions(
    tx,
    [...keys].map((key) => ({ key, because: `${endpoint.name} was removed.` })),
  );
}
