// What happens to notifications between a provider and its receiver.
import type { SimulatedNotification } from "@/lib/providers/sampling/notification";
import { seededRandom } from "@/lib/providers/sampling/random";
import { tellerOf } from "./stories";

/** Shuffles, and repeats about `repeatShare` of them. The books must come out the same. */
export function disorder<T>(notifications: T[], seed: string | number, repeatShare = 0.2): T[] {
  const random = seededRandom(`disorder:${seed}`);
  return random.shuffle([...notifications, ...notifications.filter(() => random.chance(repeatShare))]);
}

/** Signed with another secret, so it must be rejected. */
export const forged =
  (notification: SimulatedNotification): SimulatedNotification =>
  (_secret, now) =>
    notification("0f".repeat(32), now);

/** Properly signed, but in a currency that does not exist: it must be acknowledged and become an exception. */
export function mangled(provider: string, seed: string | number, live = true): SimulatedNotification {
  return tellerOf(provider).mangled(seededRandom(`mangled:${seed}`).hex(24), live);
}
