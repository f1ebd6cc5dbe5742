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

async function writeSource(tx: Transaction, sourceId: number, rows: Rejection[], unstored: number): Promise<void> {
  const merged = new Map<string, Rejection>();
  for (const row of rows) {
    const { id, firstReceivedAt, tries } = merged.get(row.digest) ?? { ...row, tries: 0 };
    merged.set(row.digest, { ...row, id, firstReceivedAt, tries: tries + 1 });
  }
  await insertMany(
    tx.db,
    rejections,
    [...merged.values()],
    sql`on conflict (source_id, digest) do update set tries = rejections.tries + excluded.tries,
      received_at = excluded.received_at, cause = excluded.cause, fault = excluded.fault,
      size = excluded.size, sealed_headers = excluded.sealed_headers`,
  );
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
  groupCommit<{ row: Rejection; unstored: number }, undefined>({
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

function toRow(ctx: Context, source: Source, arrival: Arrival, cause: string, headers: string): Rejection {
  const { body, receivedAt } = arrival;
  const { externalId, type } = claimedIdentity(source, arrival) ?? {};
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
  };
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
