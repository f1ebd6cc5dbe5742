// What happens to notifications between a provider and its receiver.
import { adyenEvent } from "./adyen";
import type { SimulatedNotification } from "./notification";
import { paymenticTransaction } from "./paymentic";
import { seededRandom } from "./random";
import type { StoryProvider } from "./stories";
import { stripeEvent } from "./stripe";
import { stripePayment } from "./stripe-objects";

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
export function mangled(provider: StoryProvider, seed: string | number, live = true): SimulatedNotification {
  const id = seededRandom(`mangled:${seed}`).hex(24);
  if (provider === "adyen")
    return adyenEvent("AUTHORISATION", id.slice(0, 16).toUpperCase(), 4200, { currency: "EUX" });
  if (provider === "paymentic")
    return paymenticTransaction(id.slice(0, 14).toUpperCase(), "PAID", "42.00", { currency: "PLX" }, { id: `01${id}` });
  const intent = stripePayment(4200, "usx", { suffix: id }).intent();
  return stripeEvent("payment_intent.succeeded", intent, { id: `evt_${id}`, livemode: live });
}
