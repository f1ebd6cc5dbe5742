// What the bank shows of a payout. It books nothing: the ledger has held the payout since it left the provider.
import { sql } from "drizzle-orm";
import { insertMany, isAnyOf } from "@/db/bulk";
import { payoutArrivals, payouts, type PayoutArrival } from "@/db/schema/payouts";
import type { Transaction } from "@/lib/kernel/context";
import { lockAndReview, lockPayouts } from "./review";

/** The duty that looks for the lines of payouts whose `matchDue` is set. */
export const MATCH_PAYOUTS = "match payouts to bank lines";

/** Gives these lines these arrivals, in place of those that they had. A line that is given none is undone. */
export async function setArrivals(tx: Transaction, lineIds: string[], arrivals: PayoutArrival[]): Promise<void> {
  const undone = await tx.db.delete(payoutArrivals).where(isAnyOf(payoutArrivals.lineId, lineIds)).returning();
  const ids = [...new Set([...undone, ...arrivals].map(({ payoutId }) => payoutId))];
  if (ids.length === 0) return;
  const touched = isAnyOf(payouts.id, ids);
  await lockPayouts(tx, ids);
  await insertMany(tx.db, payoutArrivals, arrivals);
  await tx.db.execute(sql`
    update ${payouts} set (arrived_amount, arrived_on) =
      (select sum(amount), max(booked_on) from ${payoutArrivals} where payout_id = payouts.id)
    where ${touched}`);
  await lockAndReview(tx, ids);
}
