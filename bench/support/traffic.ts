import assert from "node:assert/strict";
import type { Source } from "@/db/schema/sources";
import { transaction } from "@/lib/kernel/context";
import { disorder } from "@/lib/oversight/samples/mishaps";
import { randomHex, type SimulatedNotification } from "@/lib/providers/sampling/notification";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { tellStories, totalsOf, type StoryOptions } from "@/lib/oversight/samples/stories";
import { stripeSigned } from "@/lib/providers/stripe/samples";
import { readBalances } from "@/lib/registers/sources/balances";
import { createSource } from "@/lib/registers/sources/save";
import { postRequest } from "@/tools/scratch/connection";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import { FOLLOW_UPS } from "./follow-ups";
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

const lineItem = (_: unknown, index: number) => ({
  id: `il_${randomHex(24)}`,
  object: "line_item",
  amount: 100 + index,
  currency: "usd",
  description: `Item ${index + 1} of an order in the sample shop`,
  discount_amounts: [],
  metadata: {},
  period: { start: 1_790_000_000, end: 1_792_592_000 },
  pricing: { type: "price_details", price: `price_${randomHex(24)}`, product: `prod_${randomHex(14)}` },
  quantity: 1,
});
/** As it is indented within an event. */
const LINE_ITEM_BYTES = 555;

/** A Stripe event grown to about this size as real ones grow, by lines that must be parsed and kept but book nothing. */
function withLines(notification: SimulatedNotification, secret: string, bodyBytes: number): SimulatedNotification {
  const { body } = notification(secret);
  const event = JSON.parse(body.toString()) as { data: { object: { lines?: object[] } } };
  event.data.object.lines = Array.from({ length: (bodyBytes - body.length) / LINE_ITEM_BYTES }, lineItem);
  return stripeSigned(JSON.stringify(event, null, 2));
}

type TrafficOptions = Partial<StoryOptions> & { bodyBytes?: number };

/** Signed requests for `count` payments: several notifications each, out of order, with repeats. */
export function makeTraffic(shop: Shop, count: number, { bodyBytes: grownTo, ...options }: TrafficOptions = {}) {
  const { source, secret } = shop;
  const stories = tellStories({ provider: source.provider, seed: Math.random(), count, ...options });
  const requests: Buffer[] = [];
  let bodyBytes = 0;
  for (let start = 0; start < count; start += PAYMENTS_IN_FLIGHT) {
    const told = stories
      .slice(start, start + PAYMENTS_IN_FLIGHT)
      .flatMap(({ notifications }) => notifications)
      .map((notification) => (grownTo ? withLines(notification, secret, grownTo) : notification));
    for (const notification of disorder(told, start, REPEAT_SHARE)) {
      const signed = notification(secret);
      bodyBytes += signed.body.length;
      requests.push(requestOf(shop, () => signed));
    }
  }
  return { requests, bodyBytes, stories, totals: totalsOf(stories) };
}

type Traffic = ReturnType<typeof makeTraffic>;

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
  { requests, totals }: Traffic,
): Promise<void> {
  assert.deepEqual(await readBalances(ctx, source.id), totals);
  const [counted] = await sql`
    select count(*)::int from notifications join receipts on notification_id = notifications.id
    where notifications.source_id = ${source.id}`;
  assert.equal(counted?.count, requests.length);
}

/** Lends a hand with what booking left for later, so that the time is of the work and not of the pause before a poll. */
export async function followedUp({ ctx, sql }: Scratch): Promise<void> {
  const { signal } = new AbortController();
  const isDone = async () => {
    await Promise.all(FOLLOW_UPS.map(({ run }) => run(ctx, signal)));
    return (
      (await sql`select where exists (select from search_queue) or exists (select from double_checks)`).length === 0
    );
  };
  await until("the follow-ups to end", isDone, { limitMs: 2 * 60_000, everyMs: 1 });
}

/** No side may be spared a refund's or a dispute's row, an attempt, a payment's search terms or its customer. */
export async function checkFollowUps({ sql }: Scratch, { source }: Shop, { stories }: Traffic): Promise<void> {
  const ended = (ending: string) => stories.filter((story) => story.ending.startsWith(ending)).length;
  const [counted] = await sql`
    select (select count(*)::int from refunds where source_id = ${source.id}) as refunds,
      (select count(*)::int from disputes where source_id = ${source.id}) as disputes,
      (select count(*)::int from notifications n
        where source_id = ${source.id} and not exists (select from attempts where notification_id = n.id)) as untried,
      count(*) filter (where exists (select from search_terms where record_id = payments.id))::int as searchable,
      count(*) filter (where particulars ->> 'customerId' is not null)::int as customers
    from payments where source_id = ${source.id}`;
  assert.deepEqual(
    { ...counted },
    {
      refunds: 2 * ended("refunded") + ended("partly_refunded"),
      disputes: ended("dispute"),
      untried: 0,
      searchable: stories.length,
      customers: source.provider === "stripe" ? stories.length : 0,
    },
  );
}
