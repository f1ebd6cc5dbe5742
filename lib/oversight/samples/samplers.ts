import type { Source } from "@/db/schema/sources";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { randomHex } from "@/lib/providers/sampling/notification";
import type { Traffic } from "@/lib/providers/sampling/teller";
import { providerOf, PROVIDERS } from "@/lib/providers/registry";
import { mangled } from "./mishaps";
import { tellerOf, tellStories } from "./stories";

const SAMPLE_ENDINGS = ["paid", "retried", "partly_refunded", "failed", "paid"] as const;

/** A few payments, one with a problem, a repeat and an invalid notification, so that every page has something to show. */
function storyTraffic(provider: string, now: Date): Traffic {
  const seed = randomHex(16);
  const { endings: known, troubles = [] } = tellerOf(provider);
  const endings = [...troubles.slice(0, 1), ...SAMPLE_ENDINGS.filter((ending) => known.includes(ending))];
  const stories = tellStories({
    provider,
    seed,
    count: endings.length,
    endings,
    live: false,
    from: later(now, -2 * MINUTE_MS),
    to: later(now, -MINUTE_MS),
  });
  const told = stories.flatMap((story) => story.notifications);
  return { payments: stories.length, notifications: [mangled(provider, seed, false), ...told, ...told.slice(-1)] };
}

export function sampleTraffic(source: Source, now: Date): Traffic {
  const { samples } = providerOf(source);
  return "traffic" in samples ? samples.traffic(now, source.settings) : storyTraffic(source.provider, now);
}

/** A new secret of the form that the provider issues. */
export const newSecret = (provider: string): string => PROVIDERS[provider]?.samples.newSecret?.() ?? randomHex(64);
