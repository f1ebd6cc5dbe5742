// Anyone can send a request that must be held, so each source has room for only so many.
import { and, eq, isNotNull, ne, sql } from "drizzle-orm";
import { calls, heldRequests, RANKS } from "@/db/schema/calls";
import type { Transaction } from "@/lib/kernel/context";

const MIB = 1024 * 1024;
/** Of each source. Made-up subjects can fill only the room of strangers. */
export const ROOM = { strangers: { requests: 1000, bytes: 16 * MIB }, known: { requests: 10_000, bytes: 64 * MIB } };
/** More than can have requests held, so that a full room leaves some to be asked for all the same. */
const MAX_STRANGE_SUBJECTS = 2 * ROOM.strangers.requests;

const waitingIn = (sourceId: number) => and(eq(calls.sourceId, sourceId), isNotNull(calls.dueAt));

export async function readRoomLeft(tx: Transaction, sourceId: number, exceptCallId?: string) {
  const taken = await tx.db
    .select({
      strangers: sql<boolean>`${calls.rank} = ${sql.raw(String(RANKS.stranger))}`,
      requests: sql<number>`count(*)::int`,
      bytes: sql<number>`sum(${heldRequests.size})::float8`,
    })
    .from(calls)
    .innerJoin(heldRequests, eq(heldRequests.callId, calls.id))
    .where(and(waitingIn(sourceId), exceptCallId === undefined ? undefined : ne(calls.id, exceptCallId)))
    .groupBy(sql`1`);
  const left = structuredClone(ROOM);
  for (const { strangers, requests, bytes } of taken) {
    const room = strangers ? left.strangers : left.known;
    room.requests -= requests;
    room.bytes -= bytes;
  }
  return left;
}

/** Whether strangers take over half of their room. */
export async function isCrowded(tx: Transaction, sourceId: number, exceptCallId?: string): Promise<boolean> {
  const { requests, bytes } = (await readRoomLeft(tx, sourceId, exceptCallId)).strangers;
  return requests < ROOM.strangers.requests / 2 || bytes < ROOM.strangers.bytes / 2;
}

export async function strangeSubjectsLeft(tx: Transaction, sourceId: number): Promise<number> {
  const waiting = await tx.db.$count(calls, and(waitingIn(sourceId), eq(calls.rank, RANKS.stranger)));
  return Math.max(MAX_STRANGE_SUBJECTS - waiting, 0);
}
