import { eq } from "drizzle-orm";
import { endpoints, type Endpoint } from "@/db/schema/outbox";
import { transaction, type Context } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { LEASE_MS, lockLeased, type Lease } from "./lease";
import { isResting } from "./pace";
import { pickNext, type Outgoing, type Picked } from "./pick";
import { recordAttempts, type Attempt } from "./record";

interface Report {
  attempts: Attempt[];
  /** Picked earlier, and not among `attempts`. */
  held: Outgoing[];
  wanted: number;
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
export function step(ctx: Context, lease: Lease, { attempts, held, wanted }: Report): Promise<Step | undefined> {
  return transaction(ctx, async (tx) => {
    const locked = await lockLeased(tx, lease);
    if (!locked) return undefined;
    const standing = await recordAttempts(tx, locked, attempts);
    const endpoint = { ...locked, ...standing };
    const maySend = !locked.switchedOff && !isResting(standing, tx.now());
    const picked = maySend && wanted > 0 ? await pickNext(tx, endpoint, held, wanted) : { outgoing: [] };
    const goesOn = held.length > 0 || picked.outgoing.length > 0 || picked.lookAgain;
    const changes = {
      ...standing,
      restUntil: picked.blockedUntil ?? standing.restUntil,
      leaseUntil: goesOn ? later(tx.now(), LEASE_MS) : null,
    };
    await tx.db.update(endpoints).set(changes).where(eq(endpoints.id, endpoint.id));
    return { ...picked, endpoint: { ...endpoint, ...changes }, maySend };
  });
}
