import { setTimeout as sleep } from "node:timers/promises";
import { gt, inArray, sql } from "drizzle-orm";
import { topUps, type TopUp } from "@/db/schema/wallets-top-ups";
import { TOP_UP_DUTY } from "@/lib/books/wallets/top-ups/state";
import { Bell } from "@/lib/kernel/bell";
import { perProcess, type Context, type Transaction } from "@/lib/kernel/context";
import { later, SECOND_MS } from "@/lib/kernel/durations";
import { hasCome, wake, wakeUps, type Duty } from "@/lib/kernel/duty";
import { advanceTopUp } from "./advance";
import { FIRST_IN_FLIGHT, Pace } from "./pace";

const POLL_MS = SECOND_MS;
/** A claim ranks everything that is due, so between two it rests this many times as long as the last one took. */
const CLAIM_REST_FACTOR = 3;
/** After this long a second try at a top-up may start, which finds a charge whose call hangs. Both use the same key. */
export const LEASE_MS = 10 * SECOND_MS;

const pacesOf = perProcess(() => new Map<number, Pace>());

/**
 * Takes as many of each source's as its pace has room for. Wallets at their floor go first, and among those the ones
 * that are still being spent from. A top-up that only provides for a coming charge can wait.
 */
function claimTopUps(ctx: Context, paces: Map<number, Pace>): Promise<TopUp[]> {
  const now = ctx.now();
  const rooms = JSON.stringify(Object.fromEntries([...paces].map(([sourceId, pace]) => [sourceId, pace.room()])));
  const chosen = sql`
    select chosen.id from (select distinct source_id from top_ups where next_try_at <= ${now}) busy, lateral (
      select due.id from top_ups due join wallets on wallets.id = due.wallet_id
      where due.source_id = busy.source_id and due.next_try_at <= ${now}
      order by case
        when due.cause = 'refused' then 0
        when wallets.balance - wallets.held > wallets.floor then 2
        when wallets.balance - wallets.held < due.available then 0
        else 1 end, due.next_try_at
      limit coalesce((${rooms}::text::json ->> busy.source_id::text)::integer, ${FIRST_IN_FLIGHT})
      for no key update of due skip locked
    ) chosen`;
  return ctx.db
    .update(topUps)
    .set({ nextTryAt: later(now, LEASE_MS) })
    .where(sql`${topUps.id} = any(array(${chosen}))`)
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

async function advanceAtPace(ctx: Context, topUp: TopUp, pace: Pace): Promise<void> {
  pace.begin();
  const { wasRateLimited } = await advanceTopUp(ctx, topUp).catch((error: unknown) => {
    ctx.log.error({ err: error, key: topUp.id }, "a top-up will be tried again");
    return { wasRateLimited: false };
  });
  pace.end({ wasRateLimited, isQueueing: ctx.client.stats.waiting > 0 });
}

/** Goes on claiming while calls are in flight, so that one that hangs delays no other wallet. */
export async function advanceDueTopUps(ctx: Context, signal: AbortSignal): Promise<boolean> {
  const paces = pacesOf(ctx);
  const inFlight = new Set<Promise<unknown>>();
  const bell = new Bell();
  wakeUps(ctx).on(TOP_UP_DUTY, bell.ring);
  try {
    while (!signal.aborted) {
      const restMs = Math.max(0, ...[...paces.values()].map((pace) => pace.restLeftMs()));
      const began = performance.now();
      for (const topUp of await claimTopUps(ctx, paces)) {
        const pace = paces.get(topUp.sourceId) ?? new Pace();
        paces.set(topUp.sourceId, pace);
        const run: Promise<unknown> = advanceAtPace(ctx, topUp, pace).finally(() => {
          inFlight.delete(run);
          bell.ring();
        });
        inFlight.add(run);
      }
      if (inFlight.size === 0 && restMs === 0) break;
      const claimRestMs = Math.min(CLAIM_REST_FACTOR * (performance.now() - began), POLL_MS);
      await Promise.all([bell.sleep(restMs || POLL_MS), sleep(claimRestMs)]);
    }
  } finally {
    wakeUps(ctx).off(TOP_UP_DUTY, bell.ring);
    await Promise.all(inFlight);
  }
  return false;
}

export const topUpDuties: Duty[] = [
  {
    name: TOP_UP_DUTY,
    everyMs: POLL_MS,
    rests: { unless: (ctx) => hasCome(ctx, topUps.nextTryAt) },
    run: advanceDueTopUps,
  },
];
