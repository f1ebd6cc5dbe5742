// The inbox's side of calls to providers: a notification asks for one, and takes in its answer.
import { eq, sql } from "drizzle-orm";
import { insertMany } from "@/db/bulk";
import type { Setback } from "@/db/formats/calls";
import { callAttempts, calls, RANKS } from "@/db/schema/calls";
import { notifications } from "@/db/schema/inbox";
import type { Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { newId } from "@/lib/kernel/ids";
import { excerpt } from "@/lib/kernel/text";
import type { Answer } from "@/lib/providers/contract/calls";
import type { Arrival } from "@/lib/providers/contract/provider";
import type { Verifier } from "@/lib/registers/sources/verifier";
import { storeArrivals } from "./arrival";
import { PROCESS_INBOX } from "./store";

export const CALL_PROVIDERS = "call providers";

/** One that was asked for before is made now, which is how a replay hurries it. */
export async function askForCalls(tx: Transaction, asking: { id: string; sourceId: number }[]): Promise<void> {
  if (asking.length === 0) return;
  const now = tx.now();
  const rows = asking.map(({ id, sourceId }) => {
    return { id: newId(now), sourceId, notificationId: id, rank: RANKS.expected, askedAt: now, dueAt: now };
  });
  await insertMany(tx.db, calls, rows, sql`on conflict (notification_id) do update set due_at = excluded.due_at`);
  wake(tx, CALL_PROVIDERS);
}

export async function recordSetbacks(tx: Transaction, notificationId: string, setbacks: Setback[]): Promise<void> {
  const rows = setbacks.map(({ at, outcome, note }) => {
    return { notificationId, id: newId(new Date(at)), at: new Date(at), outcome, note };
  });
  if (rows.length > 0) await tx.db.insert(callAttempts).values(rows);
}

async function recordAnswer(tx: Transaction, notificationId: string, at: Date, note: string, body?: Buffer) {
  const id = newId(at);
  await tx.db.insert(callAttempts).values({ notificationId, id, at, outcome: "answered", note: excerpt(note), body });
  return id;
}

/** Gives a notification the answer to its follow-up, and queues it to be read with that. */
export async function giveAnswer(tx: Transaction, id: string, { body, at }: Answer, note: string): Promise<void> {
  const answerId = await recordAnswer(tx, id, at, note, body);
  await tx.db
    .update(notifications)
    .set({ answerId, state: "queued", dueAt: tx.now(), tries: 0, leaseId: null, leaseUntil: null })
    .where(eq(notifications.id, id));
  wake(tx, PROCESS_INBOX);
}

/** Stores a request that was verified with its answer. The calls that it took go into its timeline. */
export async function storeAnswered(
  tx: Transaction,
  verifier: Verifier,
  arrival: Arrival & { answer: Answer },
  { note, setbacks = [] }: { note: string; setbacks?: Setback[] },
): Promise<void> {
  const { body, at } = arrival.answer;
  const isOnlyForVerifying = verifier.provider.proof?.keepsMs !== undefined;
  const stored = await storeArrivals(tx, verifier, [isOnlyForVerifying ? { ...arrival, answer: undefined } : arrival]);
  for (const { notificationId, receipt } of stored) {
    await recordSetbacks(tx, notificationId, setbacks);
    if (receipt === "repeat") {
      await recordAnswer(tx, notificationId, at, isOnlyForVerifying ? note : `${note} Nothing in it was new.`);
      continue;
    }
    const answerId = await recordAnswer(tx, notificationId, at, note, body);
    if (receipt === "first" && !isOnlyForVerifying)
      await tx.db.update(notifications).set({ answerId }).where(eq(notifications.id, notificationId));
  }
}
