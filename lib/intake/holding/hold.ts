// Requests that wait for their proof.
import { createHash } from "node:crypto";
import { and, eq, sql } from "drizzle-orm";
import { insertMany, isAnyOf } from "@/db/bulk";
import { lockNames } from "@/db/locks";
import { calls, heldRequests, RANKS } from "@/db/schema/calls";
import { payments } from "@/db/schema/payments";
import { CALL_PROVIDERS } from "@/lib/intake/inbox/answers";
import { perProcess, transaction, withReservedPool, type Context, type Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { groupCommit } from "@/lib/kernel/group-commit";
import { groupBy } from "@/lib/kernel/grouping";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { seal } from "@/lib/kernel/sealing";
import type { Arrival } from "@/lib/providers/contract/provider";
import type { Verifier } from "@/lib/registers/sources/verifier";
import { readRoomLeft, strangeSubjectsLeft } from "./room";
import { isSigned, servesMany } from "./terms";

const MIB = 1024 * 1024;
/** Different requests about one record. A certificate is shared by any number. */
const MAX_ABOUT_ONE_RECORD = 20;

export interface ToHold {
  verifier: Verifier;
  arrival: Arrival;
  subject: string;
}

function describe(ctx: Context, { verifier, arrival: { headers, body, receivedAt }, subject }: ToHold) {
  const sent = JSON.stringify(headers);
  // A signature is judged with its own headers and time, so another try with the same body cannot stand in for it.
  const digest = createHash("sha256")
    .update(isSigned(verifier) ? sent : "")
    .update(body)
    .digest("base64url");
  const most = servesMany(verifier) ? Infinity : MAX_ABOUT_ONE_RECORD;
  return {
    subject,
    digest,
    most,
    receivedAt,
    body,
    size: body.length + sent.length,
    sealHeaders: () => seal(ctx, sent),
  };
}

type Described = ReturnType<typeof describe>;

/** The rank of each subject, and the requests that are held about it. */
async function readSubjects(tx: Transaction, sourceId: number, names: string[]) {
  const subjects = new Map(names.map((name) => [name, { rank: RANKS.stranger, digests: new Set<string>() }]));
  const booked = await tx.db
    .select({ name: payments.externalId })
    .from(payments)
    .where(and(eq(payments.sourceId, sourceId), isAnyOf(payments.externalId, names)));
  for (const { name } of booked) subjects.set(name, { rank: RANKS.expected, digests: new Set() });
  const rows = await tx.db
    .select({ name: calls.subject, rank: calls.rank, digest: heldRequests.digest })
    .from(calls)
    .leftJoin(heldRequests, eq(heldRequests.callId, calls.id))
    .where(and(eq(calls.sourceId, sourceId), isAnyOf(calls.subject, names)));
  for (const { name, rank, digest } of rows) {
    const subject = subjects.get(name ?? "");
    if (subject && rank !== RANKS.stranger) subject.rank = rank;
    if (digest) subject?.digests.add(digest);
  }
  return subjects;
}

/** `ranks` has every subject to ask for, whether or not a request about it is held. */
async function write(tx: Transaction, sourceId: number, ranks: Map<string, number>, requests: Described[]) {
  const now = tx.now();
  const asked = await tx.db
    .insert(calls)
    .values(
      [...ranks].map(([subject, rank]) => ({ id: newId(now), sourceId, subject, rank, askedAt: now, dueAt: now })),
    )
    .onConflictDoUpdate({
      target: [calls.sourceId, calls.subject],
      set: {
        askedAt: sql`case when ${calls.dueAt} is null then excluded.asked_at else ${calls.askedAt} end`,
        dueAt: sql`coalesce(${calls.dueAt}, excluded.due_at)`,
        rank: sql`case when ${calls.rank} = ${RANKS.stranger} then excluded.rank else ${calls.rank} end`,
      },
    })
    .returning({ callId: calls.id, subject: calls.subject });
  const bySubject = groupBy(requests, ({ subject }) => subject);
  const rows = asked.flatMap(({ callId, subject }) =>
    [...groupBy(bySubject.get(subject ?? "") ?? [], ({ digest }) => digest).values()].flatMap((equal) => {
      const [first, last] = [equal[0], equal.at(-1)];
      if (!first || !last) return [];
      const { digest, receivedAt, size, body } = first;
      const times = { receivedAt, lastReceivedAt: last.receivedAt, times: equal.length };
      return { id: newId(receivedAt), callId, digest, ...times, size, sealedHeaders: first.sealHeaders(), body };
    }),
  );
  await insertMany(
    tx.db,
    heldRequests,
    rows,
    sql`on conflict (call_id, digest) do update set last_received_at = excluded.last_received_at,
      times = least(held_requests.times::bigint + excluded.times, 2e9)`,
  );
  wake(tx, CALL_PROVIDERS);
}

/** Holds requests to one source and asks for their calls. Gives those for which there was room. */
export async function holdAll(tx: Transaction, sourceId: number, items: ToHold[]): Promise<Set<ToHold>> {
  const held = new Set<ToHold>();
  if (items.length === 0) return held;
  await lockNames(tx.db, [`held:${sourceId}`]);
  const left = await readRoomLeft(tx, sourceId);
  const subjects = await readSubjects(tx, sourceId, [...new Set(items.map(({ subject }) => subject))]);
  const requests = [];
  const ranks = new Map<string, number>();
  for (const item of items) {
    const request = describe(tx, item);
    const { rank = RANKS.stranger, digests = new Set<string>() } = subjects.get(item.subject) ?? {};
    if (!digests.has(request.digest)) {
      const room = rank === RANKS.stranger ? left.strangers : left.known;
      if (room.requests < 1 || room.bytes < request.size || digests.size >= request.most) continue;
      room.requests--;
      room.bytes -= request.size;
      digests.add(request.digest);
    }
    held.add(item);
    requests.push(request);
    ranks.set(item.subject, rank);
  }
  // A certificate is fetched even if its request found no room, so that the provider's retry needs none.
  const turnedAway = items.flatMap(({ verifier, subject }) =>
    servesMany(verifier) && !ranks.has(subject) ? subject : [],
  );
  if (turnedAway.length > 0)
    for (const subject of [...new Set(turnedAway)].slice(0, await strangeSubjectsLeft(tx, sourceId)))
      ranks.set(subject, RANKS.stranger);
  if (ranks.size > 0) await write(tx, sourceId, ranks, requests);
  return held;
}

/** One write at a time, apart from the inbox's own, so a flood never uses more than one connection. */
const writer = perProcess((ctx) =>
  groupCommit<ToHold, boolean>({
    maxItems: 500,
    weigh: ({ arrival }) => arrival.body.length + 4096,
    maxBatchWeight: 4 * MIB,
    maxQueueWeight: 32 * MIB,
    write: (items) =>
      transaction(withReservedPool(ctx), async (tx) => {
        const held = new Set<ToHold>();
        const bySource = [...groupBy(items, ({ verifier }) => verifier.source.id)].sort(([a], [b]) => a - b);
        for (const [sourceId, own] of bySource) for (const item of await holdAll(tx, sourceId, own)) held.add(item);
        return items.map((item) => held.has(item));
      }),
  }),
);

/** Commits a request, so that it can be acknowledged. Without room it is refused, and the provider sends it again. */
export async function hold(ctx: Context, item: ToHold): Promise<void> {
  if (!(await writer(ctx)(item))) throw new Refusal(503, "Too many requests wait to be verified. Send it again later.");
}
