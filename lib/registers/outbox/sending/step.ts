import { eq } from "drizzle-orm";
import { endpoints, type Endpoint } from "@/db/schema/outbox";
import { transaction, type Context } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { LEASE_MS, lockLeased, type Lease } from "./lease";
import { isResting, rateLimitOf, slotsOf } from "./pace";
import { pickNext, type Outgoing, type Picked } from "./pick";
import { recordAttempts, type Attempt } from "./record";

interface Report {
  attempts: Attempt[];
  /** Picked earlier, and not among `attempts`. */
  held: Outgoing[];
  /** How many of those are on their way. */
  inFlight: number;
  /** The most that may be picked. */
  allowed: number;
  /** The rate limit's gap is still running, of which the next sender would know nothing. */
  inGap: boolean;
}

export interface Step extends Picked {
  /** Its `leaseUntil` is null if the lease was given back. */
  endpoint: Endpoint;
  maySend: boolean;
}

const MAX_HELD = 4000;
const MIN_HELD_IN_STRICT_ORDER = 16;

/** Reads ahead as far as the endpoint's pace warrants, so that a retry or a replay does not queue behind minutes of old picks. */
function countWanted(endpoint: Endpoint, { attempts, held, inFlight, allowed }: Report): number {
  const least = endpoint.strictOrder ? MIN_HELD_IN_STRICT_ORDER : 0;
  const byPace = Math.min(least + 4 * (slotsOf(endpoint) + attempts.length), MAX_HELD);
  const twoSecondsWorth = 2 * (rateLimitOf(endpoint) ?? Infinity) + 2 + inFlight;
  const target = Math.min(byPace, twoSecondsWorth);
  // In strict order the endpoint may be waiting for this step, which is shorter if it only stores.
  if (endpoint.strictOrder && held.length > target / 2) return 0;
  return Math.min(target - held.length, allowed);
}

/**
 * A sender's one transaction: stores attempts, picks more messages, and renews the lease or, with nothing left to do,
 * gives it back. A sender that has lost its lease stores nothing and gets no answer.
 */
export function step(ctx: Context, lease: Lease, report: Report): Promise<Step | undefined> {
  const { attempts, held, inGap } = report;
  return transaction(ctx, async (tx) => {
    const locked = await lockLeased(tx, lease);
    if (!locked) return undefined;
    const standing = await recordAttempts(tx, locked, attempts);
    const endpoint = { ...locked, ...standing };
    const maySend = !locked.switchedOff && !isResting(standing, tx.now());
    const wanted = countWanted(endpoint, report);
    const picked = maySend && wanted > 0 ? await pickNext(tx, endpoint, held, wanted) : { outgoing: [] };
    const goesOn = inGap || held.length > 0 || picked.outgoing.length > 0 || picked.lookAgain;
    const changes = {
      ...standing,
      restUntil: picked.blockedUntil ?? standing.restUntil,
      leaseUntil: goesOn ? later(tx.now(), LEASE_MS) : null,
    };
    await tx.db.update(endpoints).set(changes).where(eq(endpoints.id, endpoint.id));
    return { ...picked, endpoint: { ...endpoint, ...changes }, maySend };
  });
}
