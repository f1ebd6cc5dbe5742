import { sql } from "drizzle-orm";
import { isAnyOf, selectMany } from "@/db/bulk";
import type { BalanceMovement } from "@/db/formats/facts";
import { lockRecords } from "@/db/locks";
import { toMicros } from "@/db/micros";
import { movements, type Movement } from "@/db/schema/movements";
import type { Context, Transaction } from "@/lib/kernel/context";

/** The `way` of a movement that a person recorded. */
export const BY_A_PERSON = "person";

export const movementKey = (sourceId: number, movementId: string): string => `balance:${sourceId}:${movementId}`;

/** One movement may come under several ids, so a lock on each id would not keep it from being booked twice. */
export const lockMovements = (tx: Transaction, sourceIds: number[]): Promise<void> =>
  lockRecords(
    tx.db,
    sourceIds.map((id) => `movements:${id}`),
  );

/** The source's movements that have these ids, by id. */
export async function loadMovements(ctx: Context, sourceId: number, ids: string[]): Promise<Map<string, Movement>> {
  if (ids.length === 0) return new Map();
  // Asked by id alone: while a new source's movements pour in, the planner would sooner scan all of that source's.
  const rows = await selectMany(ctx.db, movements, sql`where ${isAnyOf(movements.externalId, ids)}`);
  return new Map(rows.filter((row) => row.sourceId === sourceId).map((row) => [row.externalId, row]));
}

export const hasOtherMoney = (booked: Movement, stated: Pick<BalanceMovement, "amount" | "currency">): boolean =>
  booked.amount !== toMicros(stated.amount) || (booked.amount !== 0n && booked.currency !== stated.currency);
