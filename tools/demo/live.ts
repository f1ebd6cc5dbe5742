// The present: providers go on sending over HTTP, on a far worse network than any real one.
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND_MS } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";
import type { Odds, Post } from "@/tools/fake-providers/courier";
import { sellAnything, sellThrough, sendMangled } from "./sales";
import type { Stage } from "./stage";
import { spend } from "./wallets";

const ODDS: Odds = { dropped: 0.1, garbled: 0.03, unheard: 0.15 };
const SECONDS_BETWEEN = { sales: 12, guests: 90, usage: 45, mangled: 300 };
const REPLY_LIMIT_MS = 10 * SECOND_MS;

export async function keepTrading(stage: Stage, walletIds: string[], signal: AbortSignal): Promise<void> {
  const { ctx, world } = stage;
  const post: Post = async (slug, { headers, body }) => {
    const request = {
      method: "POST",
      headers,
      body: new Uint8Array(body),
      signal: AbortSignal.timeout(REPLY_LIMIT_MS),
    };
    const reply = await fetch(`${ctx.settings.publicUrl}/api/hooks/${slug}`, request);
    await reply.arrayBuffer();
    return reply.ok;
  };
  for (let second = 0; !signal.aborted; second++) {
    if (second % SECONDS_BETWEEN.sales === 0) sellAnything(stage);
    if (second % SECONDS_BETWEEN.guests === 0) for (const guest of world.guests) sellThrough(stage, guest);
    if ((second + 1) % SECONDS_BETWEEN.mangled === 0)
      sendMangled(stage, world.random.pick(["paymentic", "stripe", "adyen"]));
    if (second % SECONDS_BETWEEN.usage === 0)
      await spend(stage, walletIds).catch((err: unknown) => {
        // The visitor may have stopped top-ups, or revoked the shop's key.
        if (!(err instanceof Refusal)) ctx.log.error({ err }, "the demo's shop could not spend");
      });
    await world.courier.send(post, ODDS, ctx.now(), ctx.now());
    await sleep(SECOND_MS, undefined, { signal }).catch(() => undefined);
  }
}
