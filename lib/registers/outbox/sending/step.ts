import { eq } from "drizzle-orm";
import { endpoints, type Endpoint } from "@/db/schema/outbox";
import { transaction, type Context } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { LEASE_MS, lockLeased, type Lease } from "./lease";
import { isResting, rateLimitOf } from "./pace";
import { pickNext, type Outgoing, type Picked } from "./pick";
import { recordAttempts, type Attempt } from "./record";

interface Report {
  attempts: Attempt[];
  /** Picked earlier, and not among `attempts`. */
  held: Outgoing[];
  /** How many of those are on their way. */
  inFlight: number;
  wanted: number;
  /** The rate limit's gap is still running, of which the next sender would know nothing. */
  inGap: boolean;
}

export interface Step extends Picked {
  /** Its `leaseUntil` is null if the lease was given back. */
  endpoint: Endpoint;
  maySend: boolean;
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
    // Two seconds' worth, so that a replay or a live message does not queue behind minutes of earlier picks.
    const wanted = Math.min(report.wanted, 2 * (rateLimitOf(endpoint) ?? Infinity) + 2 - held.length + report.inFlight);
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
