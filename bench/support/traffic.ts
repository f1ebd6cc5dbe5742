import assert from "node:assert/strict";
import type { Source } from "@/db/schema/sources";
import { transaction } from "@/lib/kernel/context";
import { disorder } from "@/lib/oversight/samples/mishaps";
import type { SimulatedNotification } from "@/lib/providers/sampling/notification";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { tellStories, totalsOf, type StoryOptions } from "@/lib/oversight/samples/stories";
import { readBalances } from "@/lib/registers/sources/balances";
import { createSource } from "@/lib/registers/sources/save";
import { postRequest } from "@/tools/scratch/connection";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import { adminOf } from "./sides";

const REPEAT_SHARE = 0.1;
/** Notifications are shuffled among those of this many payments, so one payment's fall in different batches. */
const PAYMENTS_IN_FLIGHT = 500;

export interface Shop {
  source: Source;
  secret: string;
}

export async function addShop(scratch: Scratch, provider: string, slug = "shop"): Promise<Shop> {
  const secret = newSecret(provider);
  const admin = await adminOf(scratch);
  const source = await transaction(scratch.ctx, (tx) =>
    createSource(tx, admin, { slug, provider, mode: "live", secret }),
  );
  return { source, secret };
}

export function requestOf({ source, secret }: Shop, notification: SimulatedNotification): Buffer {
  const { headers, body } = notification(secret);
  return postRequest(`/api/hooks/${source.slug}`, headers, body);
}

/** Signed requests for `count` payments: several notifications each, out of order, with repeats. */
export function makeTraffic(shop: Shop, count: number, options: Partial<StoryOptions> = {}) {
  const stories = tellStories({
    provider: shop.source.provider,
    seed: Math.random(),
    count,
    ...options,
  });
  const requests: Buffer[] = [];
  for (let start = 0; start < count; start += PAYMENTS_IN_FLIGHT) {
    const told = stories.slice(start, start + PAYMENTS_IN_FLIGHT).flatMap(({ notifications }) => notifications);
    for (const notification of disorder(told, start, REPEAT_SHARE)) requests.push(requestOf(shop, notification));
  }
  return { requests, stories, totals: totalsOf(stories) };
}

export const drained = ({ sql }: Scratch, everyMs = 25) =>
  until(
    "the inbox to drain",
    async () =>
      (await sql`select from notifications where due_at is not null order by background desc, due_at desc limit 1`)
        .length === 0,
    { limitMs: 2 * 60_000, everyMs },
  );

/** The books must be what the simulator meant, and every request must have its receipt. */
export async function checkBooks(
  { ctx, sql }: Scratch,
  { source }: Shop,
  { requests, totals }: ReturnType<typeof makeTraffic>,
): Promise<void> {
  assert.deepEqual(await readBalances(ctx, source.id), totals);
  const [counted] = await sql`
    select count(*)::int from notifications join receipts on notification_id = notifications.id
    where notifications.source_id = ${source.id}`;
  assert.equal(counted?.count, requests.length);
}
