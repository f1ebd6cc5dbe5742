// A provider's sending side, on a bad network: it tries until it hears an acknowledgement, on Paymentic's schedule.
import { later } from "@/lib/kernel/durations";
import { forged } from "@/lib/oversight/samples/mishaps";
import type { SignedRequest, SimulatedNotification } from "@/lib/providers/sampling/notification";
import type { Random } from "@/lib/providers/sampling/random";
import { MAX_ATTEMPTS, waitBeforeMs } from "@/lib/registers/outbox/schedule";

export interface Destination {
  slug: string;
  secret: string;
}

/** Posts to a source's URL at the time `at`, and says whether that was acknowledged. */
export type Post = (slug: string, request: SignedRequest, at: Date) => Promise<boolean>;

/** The share of attempts that never arrive, that arrive with a spoilt signature, and whose reply is lost. */
export interface Odds {
  dropped: number;
  garbled: number;
  unheard: number;
}

interface Parcel {
  to: Destination;
  notification: SimulatedNotification;
  dueAt: Date;
  attempts: number;
}

export type Courier = ReturnType<typeof createCourier>;

export function createCourier(random: Random) {
  let parcels: Parcel[] = [];

  async function attempt(parcel: Parcel, post: Post, odds: Odds, at: Date): Promise<void> {
    const { to, notification } = parcel;
    const [dropped, garbled, unheard] = [odds.dropped, odds.garbled, odds.unheard].map((share) => random.chance(share));
    const request = (garbled ? forged(notification) : notification)(to.secret, at);
    const heard = !dropped && (await post(to.slug, request, at).catch(() => false)) && !unheard;
    const attempts = parcel.attempts + 1;
    if (!heard && attempts < MAX_ATTEMPTS)
      parcels.push({ ...parcel, attempts, dueAt: later(at, waitBeforeMs(attempts + 1)) });
  }

  return {
    add(to: Destination, notification: SimulatedNotification, dueAt: Date): void {
      parcels.push({ to, notification, dueAt, attempts: 0 });
    },

    /** Makes every attempt that is due by `until`, each at its own time but none before `since`. Gives their number. */
    async send(post: Post, odds: Odds, since: Date, until: Date): Promise<number> {
      const due = parcels.filter(({ dueAt }) => dueAt <= until).sort((a, b) => a.dueAt.getTime() - b.dueAt.getTime());
      parcels = parcels.filter(({ dueAt }) => dueAt > until);
      await Promise.all(due.map((parcel) => attempt(parcel, post, odds, parcel.dueAt > since ? parcel.dueAt : since)));
      return due.length;
    },
  };
}
