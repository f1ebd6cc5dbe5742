import type { Source } from "@/db/schema/sources";
import { configurationOf } from "@/lib/intake/mappings/versions";
import { receive } from "@/lib/intake/receiving/receive";
import type { Context } from "@/lib/kernel/context";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";
import { verifierOf } from "@/lib/registers/sources/verifier";
import { mappedTraffic } from "./mapped-traffic";
import { mangled } from "./mishaps";
import { randomHex, type SimulatedNotification } from "./notification";
import { standardMessage } from "./standard";
import { tellsStories, tellStories } from "./stories";

const SAMPLE_ENDINGS = ["paid", "retried", "partly_refunded", "failed", "paid"] as const;

/** A few payments, a repeat and one invalid notification, so that every page has something to show. */
export function sampleTraffic(
  provider: string,
  now: Date,
): { payments: number; notifications: SimulatedNotification[] } {
  if (provider === "standard") {
    const message = (type: string) =>
      standardMessage({ type, timestamp: now.toISOString(), data: { id: randomHex(12) } });
    const created = message("sample.created");
    return { payments: 0, notifications: [created, message("sample.updated"), created] };
  }
  if (!tellsStories(provider))
    throw new Refusal(422, "There are no samples for a configurable source. Paste one into its mapping's editor.");
  const seed = randomHex(16);
  const range = { from: later(now, -2 * MINUTE_MS), to: later(now, -MINUTE_MS) };
  const stories = tellStories({
    provider,
    seed,
    count: SAMPLE_ENDINGS.length,
    endings: SAMPLE_ENDINGS,
    live: false,
    ...range,
  });
  const told = stories.flatMap((story) => story.notifications);
  return { payments: stories.length, notifications: [mangled(provider, seed, false), ...told, ...told.slice(-1)] };
}

/** Signs sample traffic with the source's own secret and passes it through intake. */
export async function sendSamples(ctx: Context, source: Source): Promise<{ sent: number; payments: number }> {
  if (source.mode !== "test") throw new Refusal(422, "Samples go only to a test source: this one's money is real.");
  const { secret } = verifierOf(ctx, source);
  const { payments, notifications } =
    source.provider === "configurable"
      ? mappedTraffic(configurationOf(source).mapping, ctx.now())
      : sampleTraffic(source.provider, ctx.now());
  for (const notification of notifications) {
    const { headers, body } = notification(secret, ctx.now());
    const reply = await receive(ctx, source.slug, headers, body);
    if (reply.status >= 300) throw new Refusal(503, `Intake answered a sample with ${reply.status}: ${reply.body}`);
  }
  return { sent: notifications.length, payments };
}
