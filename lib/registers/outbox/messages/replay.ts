import { and, eq, gte, inArray, isNotNull, or, sql } from "drizzle-orm";
import { backlog, endpoints, messageReplays } from "@/db/schema/outbox";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";
import { changeEndpoint, lockEndpoint } from "../endpoints/change";
import { readMessage, readMessageBody } from "./detail";

const dueNow = (actor: Actor) => ({ ready: true, dueAt: null, ownerId: actor.userId });

/** Makes the next attempt now. An undelivered or a delivered message gets one attempt more, not a new schedule. */
export async function replayMessage(tx: Transaction, actor: Actor, id: string, reason: string): Promise<void> {
  const { endpoint: target } = await readMessage(tx, id);
  const [locked] = await tx.db.select().from(endpoints).where(eq(endpoints.id, target.id)).for("no key update");
  const endpoint = found(locked, "endpoint");
  // Read again, now that no sender can change it.
  const { seq, subjectId, attempts, state, behind } = await readMessage(tx, id);
  if (endpoint.removedAt) throw new Refusal(409, "This message's endpoint was removed.");
  if (behind) throw new Refusal(409, `This message waits behind ${behind.type} (${behind.id}). Replay that one first.`);
  await readMessageBody(tx, id);

  const changes = { ...dueNow(actor), urgent: true, state: attempts > 0 ? ("retrying" as const) : ("queued" as const) };
  if (state === "delivered")
    await tx.db
      .insert(backlog)
      .values({ ...changes, seq, endpointId: endpoint.id, subjectId, attempts, acknowledged: true });
  else await tx.db.update(backlog).set(changes).where(eq(backlog.seq, seq));
  await tx.db.insert(messageReplays).values({ seq, at: tx.now(), userId: actor.userId, reason });
  await changeEndpoint(tx, endpoint);
}

export interface Recovery {
  id: string;
  since: Date;
  reason: string;
  preview?: boolean;
}

/** Replays, oldest first, every message of an endpoint whose last attempt failed at or after `since`. */
export async function recoverMessages(tx: Transaction, actor: Actor, { id, since, reason, preview }: Recovery) {
  const endpoint = await lockEndpoint(tx, id);
  const failed = and(
    eq(backlog.endpointId, id),
    inArray(backlog.state, ["retrying", "undelivered"]),
    or(eq(backlog.state, "undelivered"), isNotNull(backlog.dueAt), backlog.ready),
    gte(backlog.failedAt, since),
  );
  const inState = (state: string) => sql<number>`count(*) filter (where ${backlog.state} = ${state})::int`;
  const [counts] = await tx.db
    .select({ undelivered: inState("undelivered"), retrying: inState("retrying") })
    .from(backlog)
    .where(failed);
  if (!preview) {
    await tx.db.execute(sql`
      insert into message_replays (seq, at, user_id, reason)
      select seq, ${tx.now()}, ${actor.userId}, ${reason} from backlog where ${failed}`);
    await tx.db
      .update(backlog)
      .set({ ...dueNow(actor), state: "retrying" })
      .where(failed);
    await changeEndpoint(tx, endpoint);
  }
  return found(counts, "count");
}
