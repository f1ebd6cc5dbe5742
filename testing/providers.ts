import { toDecimal } from "@/db/micros";
import { derivePayment } from "@/lib/books/payments/derive";
import { checkReading } from "@/lib/intake/inbox/check-reading";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { PROVIDERS } from "@/lib/providers/registry";

export const NOW = new Date("2026-03-02T10:00:00Z");
export const after = (seconds) => new Date(NOW.getTime() + seconds * 1000);

/** A provider with its settings and a secret, without a database. */
export function bareSource(name, given = {}) {
  const provider = PROVIDERS[name];
  const settings = provider.settings.parse(given);
  const secret = newSecret(name);
  function arrive(notification, at = NOW) {
    const { answer, ...request } = notification(secret, at);
    return { ...request, receivedAt: at, ...(answer && { answer: { body: answer, at } }) };
  }

  const translateArrival = (arrival) =>
    provider.identify(arrival, settings).map(({ externalId = "", type = "unknown", sentAt = NOW }) => {
      const { body, answer } = arrival;
      const translation = provider.translate({ externalId, type, sentAt, body, answer }, settings);
      if (!("ignored" in translation)) checkReading(translation);
      return translation;
    });
  const translate = (notification) => translateArrival(arrive(notification))[0];

  return {
    provider,
    settings,
    secret,
    arrive,
    translate,
    translateArrival,
    verify: (arrival, key = secret) => provider.verify(arrival, key, settings, { mode: "live", apiBaseUrl: null }),
    identify: (arrival) => provider.identify(arrival, settings),

    /** What these notifications, all about one payment, add up to. */
    books(...notifications) {
      const derived = derivePayment(notifications.flatMap((one) => translate(one).payment?.facts ?? []));
      const [received, refunded, disputed] = [derived.received, derived.refunded, derived.disputed].map((amount) =>
        toDecimal(amount),
      );
      const fees = Object.fromEntries([...derived.fees].map(([currency, fee]) => [currency, toDecimal(fee)]));
      return { ...derived, received, refunded, disputed, fees };
    },
  };
}

/** Each provider and preset, as its folder describes it. */
export const SUBJECTS = Object.assign(
  {},
  ...Object.values(import.meta.glob("../lib/providers/*/conformance.ts", { eager: true, import: "subjects" })),
);
