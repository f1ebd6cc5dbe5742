// The table of what each provider's sample traffic is.
import { randomBytes } from "node:crypto";
import type { Source } from "@/db/schema/sources";
import { configurationOf } from "@/lib/intake/mappings/versions";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { mappedTraffic } from "./mapped-traffic";
import { mangled } from "./mishaps";
import { randomHex, type SimulatedNotification } from "./notification";
import { standardMessage } from "./standard";
import { tellStories, type StoryProvider } from "./stories";

interface Traffic {
  payments: number;
  notifications: SimulatedNotification[];
}

interface Sampler {
  traffic(now: Date, source: Source): Traffic;
  /** For a provider whose secrets are not 64 hexadecimal digits. */
  newSecret?(): string;
}

const SAMPLE_ENDINGS = ["paid", "retried", "partly_refunded", "failed", "paid"] as const;

/** A few payments, a repeat and one invalid notification, so that every page has something to show. */
function storyTraffic(provider: StoryProvider, now: Date): Traffic {
  const seed = randomHex(16);
  const stories = tellStories({
    provider,
    seed,
    count: SAMPLE_ENDINGS.length,
    endings: SAMPLE_ENDINGS,
    live: false,
    from: later(now, -2 * MINUTE_MS),
    to: later(now, -MINUTE_MS),
  });
  const told = stories.flatMap((story) => story.notifications);
  return { payments: stories.length, notifications: [mangled(provider, seed, false), ...told, ...told.slice(-1)] };
}

/** Two messages and a repeat. A Standard Webhooks source books nothing, so none is a payment. */
function standardTraffic(now: Date): Traffic {
  const message = (type: string) =>
    standardMessage({ type, timestamp: now.toISOString(), data: { id: randomHex(12) } });
  const created = message("sample.created");
  return { payments: 0, notifications: [created, message("sample.updated"), created] };
}

export const SAMPLERS: Record<string, Sampler> = {
  stripe: { traffic: (now) => storyTraffic("stripe", now), newSecret: () => `whsec_${randomHex(32)}` },
  adyen: { traffic: (now) => storyTraffic("adyen", now) },
  paymentic: { traffic: (now) => storyTraffic("paymentic", now) },
  standard: { traffic: standardTraffic, newSecret: () => `whsec_${randomBytes(24).toString("base64")}` },
  configurable: { traffic: (now, source) => mappedTraffic(configurationOf(source).mapping, now) },
};

/** A new secret of the form that the provider issues. */
export const newSecret = (provider: string): string => SAMPLERS[provider]?.newSecret?.() ?? randomHex(64);
