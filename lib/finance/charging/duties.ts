import { setTimeout as sleep } from "node:timers/promises";
import { gt, inArray, lte } from "drizzle-orm";
import { topUps, type TopUp } from "@/db/schema/wallets-top-ups";
import { TOP_UP_DUTY } from "@/lib/books/wallets/top-ups/state";
import type { Context, Transaction } from "@/lib/kernel/context";
import { later, SECOND_MS } from "@/lib/kernel/durations";
import { wake, type Duty } from "@/lib/kernel/duty";
import { advanceTopUp } from "./advance";

const MAX_IN_FLIGHT = 8;
const POLL_MS = SECOND_MS;
/** After this long a second try at a top-up may start, which finds a charge whose call hangs. Both use the same key. */
export const LEASE_MS = 10 * SECOND_MS;

function claimTopUps(ctx: Context, limit: number): Promise<TopUp[]> {
  const now = ctx.now();
  const due = ctx.db
    .select({ id: topUps.id })
    .from(topUps)
    .where(lte(topUps.nextTryAt, now))
    .orderBy(topUps.nextTryAt)
    .limit(limit)
    .for("no key update", { skipLocked: true });
  return ctx.db
    .update(topUps)
    .set({ nextTryAt: later(now, LEASE_MS) })
    .where(inArray(topUps.id, due))
    .returning();
}

/**
 * Makes every open top-up due. It is called when the global stop is lifted, so that what it held back does not wait out
 * its backoff.
 */
export async function tryOpenTopUpsNow(tx: Transaction): Promise<void> {
  const waiting = tx.db
    .select({ id: topUps.id })
    .from(topUps)
    .where(gt(topUps.nextTryAt, tx.now()))
    .for("no key update", { skipLocked: true });
  await tx.db.update(topUps).set({ nextTryAt: tx.now() }).where(inArray(topUps.id, waiting));
  wake(tx, TOP_UP_DUTY);
}

/** Goes on claiming while calls are in flight, so that one that hangs delays no other wallet. */
export async function advanceDueTopUps(ctx: Context, signal: AbortSignal): Promise<boolean> {
  const inFlight = new Set<Promise<unknown>>();
  try {
    while (!signal.aborted) {
      for (const topUp of await claimTopUps(ctx, MAX_IN_FLIGHT - inFlight.size)) {
        const run: Promise<unknown> = advanceTopUp(ctx, topUp)
          .catch((error: unknown) => ctx.log.error({ err: error, key: topUp.id }, "a top-up will be tried again"))
          .finally(() => inFlight.delete(run));
        inFlight.add(run);
      }
      if (inFlight.size === 0) break;
      await Promise.race([...inFlight, sleep(POLL_MS, undefined, { ref: false })]);
    }
  } finally {
    await Promise.all(inFlight);
  }
  return false;
}

export const topUpDuties: Duty[] = [{ name: TOP_UP_DUTY, everyMs: POLL_MS, run: advanceDueTopUps }];
