import { createHash } from "node:crypto";
import { sql } from "drizzle-orm";
import { insertMany } from "@/db/bulk";
import { lockNames } from "@/db/locks";
import { rejections, rejectionTotals, type Rejection } from "@/db/schema/rejections";
import type { Source } from "@/db/schema/sources";
import { perProcess, transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { HOUR_MS } from "@/lib/kernel/durations";
import { groupCommit } from "@/lib/kernel/group-commit";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { seal } from "@/lib/kernel/sealing";
import { excerpt, storableId } from "@/lib/kernel/text";
import type { Arrival, Identity } from "@/lib/providers/contract/provider";
import { providerOf } from "@/lib/providers/registry";
import { faultOf } from "@/lib/registers/exceptions/fault";
import { Allowance } from "./allowance";
import { keepWithinCap } from "./cap";
import { claimOf } from "./claims";

const MIB = 1024 * 1024;
/** Larger bodies are not parsed, since anyone can send them. */
const MAX_IDENTIFIED_BYTES = 64 * 1024;
/** Faults are the providers' own few sentences. Any beyond this many share one allowance. */
const MAX_FAULTS = 32;

interface Flow {
  allowances: Map<string, Allowance>;
  /** Requests that were not stored, and are counted with the next one that is. */
  dropped: number;
}

const flows = perProcess(() => new Map<number, Flow>());

/** Keeps each try of a request up to this many, and the latest, so that a later one cannot displace a genuine one. */
const MAX_EARLIER_TRIES = 8;

type NewRejection = Omit<Rejection, "earlierTries" | "dismissedTries">;

const HAS_ROOM = sql`cardinality(rejections.earlier_tries) < ${MAX_EARLIER_TRIES}`;

/** The fault stays the first one, so that a later try cannot move the row into another's share of the cap. */
const AS_ANOTHER_TRY = sql`on conflict (source_id, digest) do update set tries = rejections.tries + excluded.tries,
  earlier_tries = case when ${HAS_ROOM}
    then rejections.earlier_tries ||
      ((extract(epoch from rejections.received_at) * 1000)::bigint || ' ' || encode(rejections.sealed_headers, 'base64'))
    else rejections.earlier_tries end,
  size = rejections.size + length(excluded.sealed_headers) -
    case when ${HAS_ROOM} then 0 else length(rejections.sealed_headers) end,
  received_at = excluded.received_at, cause = excluded.cause, sealed_headers = excluded.sealed_headers`;

/** One statement can change a row only once, so the tries of one request go in turns. The last stands for the rest. */
function inTurns(rows: NewRejection[]): NewRejection[][] {
  const turns = Array.from({ length: MAX_EARLIER_TRIES + 1 }, () => new Map<string, NewRejection>());
  for (const row of rows) {
    const turn = turns.find((taken) => !taken.has(row.digest)) ?? turns[MAX_EARLIER_TRIES];
    turn?.set(row.digest, { ...row, tries: 1 + (turn.get(row.digest)?.tries ?? 0) });
  }
  return turns.map((turn) => [...turn.values()]);
}

async function writeSource(tx: Transaction, sourceId: number, rows: NewRejection[], unstored: number): Promise<void> {
  for (const turn of inTurns(rows)) await insertMany(tx.db, rejections, turn, AS_ANOTHER_TRY);
  const dropped = unstored + (await keepWithinCap(tx, sourceId));
  const hour = new Date(Math.floor(tx.now().getTime() / HOUR_MS) * HOUR_MS);
  await insertMany(
    tx.db,
    rejectionTotals,
    [{ sourceId, hour, count: rows.length + unstored, dropped }],
    sql`on conflict (source_id, hour) do update
      set count = rejection_totals.count + excluded.count, dropped = rejection_totals.dropped + excluded.dropped`,
  );
}

/** One write at a time, apart from the inbox's own, so rejections never use more than one connection. */
const writer = perProcess((ctx) =>
  groupCommit<{ row: NewRejection; unstored: number }, undefined>({
    maxItems: 500,
    weigh: ({ row }) => row.size,
    maxBatchWeight: 4 * MIB,
    maxQueueWeight: 32 * MIB,
    write: (items) =>
      transaction(ctx, async (tx) => {
        const sourceIds = new Set(items.map(({ row }) => row.sourceId));
        await lockNames(
          tx.db,
          [...sourceIds].map((id) => `rejections:${id}`),
        );
        for (const sourceId of sourceIds) {
          const own = items.filter(({ row }) => row.sourceId === sourceId);
          const unstored = own.reduce((sum, item) => sum + item.unstored, 0);
          await writeSource(
            tx,
            sourceId,
            own.map(({ row }) => row),
            unstored,
          );
        }
        return items.map(() => undefined);
      }),
  }),
);

function claimedIdentity(source: Source, arrival: Arrival): Identity | undefined {
  if (arrival.body.length > MAX_IDENTIFIED_BYTES) return undefined;
  return providerOf(source).identify(arrival, source.settings)[0];
}

function toRow(ctx: Context, source: Source, arrival: Arrival, cause: string, headers: string): NewRejection {
  const { body, receivedAt } = arrival;
  const identity = claimedIdentity(source, arrival);
  const { externalId, type } = identity ?? {};
  const sealedHeaders = seal(ctx, headers);
  return {
    id: newId(receivedAt),
    sourceId: source.id,
    digest: createHash("sha256")
      .update(JSON.stringify([externalId]))
      .update(body)
      .digest("base64url"),
    externalId: externalId === undefined ? null : storableId(externalId),
    type: type === undefined ? null : storableId(type),
    firstReceivedAt: receivedAt,
    receivedAt,
    tries: 1,
    cause: excerpt(cause),
    fault: faultOf(cause),
    size: body.length + sealedHeaders.length,
    sealedHeaders,
    body,
    ...claimOf(source, arrival, identity),
  };
}

/** Keeps held requests that their proof has refused, in the commit that lets go of them. */
export async function storeRejections(
  tx: Transaction,
  source: Source,
  refused: { arrival: Arrival; cause: string }[],
): Promise<void> {
  if (refused.length === 0) return;
  await lockNames(tx.db, [`rejections:${source.id}`]);
  const rows = refused.map(({ arrival, cause }) => toRow(tx, source, arrival, cause, JSON.stringify(arrival.headers)));
  await writeSource(tx, source.id, rows, 0);
}

/** Keeps a request that failed verification, within its source's cap. It never throws: the answer is 401 either way. */
export async function recordRejection(ctx: Context, source: Source, arrival: Arrival, cause: string): Promise<void> {
  const flow = flows(ctx).get(source.id) ?? { allowances: new Map<string, Allowance>(), dropped: 0 };
  flows(ctx).set(source.id, flow);
  const fault = faultOf(cause);
  const share = flow.allowances.has(fault) || flow.allowances.size < MAX_FAULTS ? fault : "";
  const allowance = flow.allowances.get(share) ?? new Allowance();
  flow.allowances.set(share, allowance);

  const headers = JSON.stringify(arrival.headers);
  if (!allowance.spend(arrival.body.length + headers.length, arrival.receivedAt)) {
    flow.dropped++;
    return;
  }
  const unstored = flow.dropped;
  flow.dropped = 0;
  try {
    await writer(ctx)({ row: toRow(ctx, source, arrival, cause, headers), unstored });
  } catch (error) {
    flow.dropped += unstored + 1;
    if (!(error instanceof Refusal)) ctx.log.warn({ err: error, source: source.slug }, "a rejection was not stored");
  }
}
