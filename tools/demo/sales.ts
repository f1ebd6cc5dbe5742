import { DAY_MS, later, SECOND_MS } from "@/lib/kernel/durations";
import { found } from "@/lib/kernel/refusal";
import { mangled } from "@/lib/oversight/samples/mishaps";
import type { Ending } from "@/lib/providers/sampling/plot";
import { tellerOf, tellStories, type Story } from "@/lib/oversight/samples/stories";
import { paddleSale } from "@/tools/fake-providers/paddle";
import type { Stage } from "./stage";
import type { Guest, Slug, World } from "./world";

const CURRENCIES = { paymentic: "PLN", stripe: "USD", adyen: "EUR" };
type StoryProvider = keyof typeof CURRENCIES;
const SHARES: [Slug, ...Slug[]] = [
  "paymentic",
  "paymentic",
  "paymentic",
  "stripe",
  "stripe",
  "adyen",
  "adyen",
  "paddle",
];
const MISHAPS: [Ending, ...Ending[]] = ["retried", "retried", "failed", "failed", "partly_refunded", "refunded"];
const MISHAP_SHARE = 0.12;
const DISPUTE_SHARE = 0.01;
const REORDERED_SHARE = 0.15;
/** Every step of a story lies in the past by the time that it is told. */
const STORY_MS = 35 * SECOND_MS;
const NOTIFICATIONS_APART_MS = 400;
const PAYMENT_TERM_MS = 14 * DAY_MS;

type Sale = Pick<Story, "notifications" | "records">;

function anyEnding({ random }: World, provider: StoryProvider): Ending {
  if (provider !== "paymentic" && random.chance(DISPUTE_SHARE)) return random.pick(["dispute_lost", "dispute_won"]);
  return random.chance(MISHAP_SHARE) ? random.pick(MISHAPS) : "paid";
}

export function newStory({ ctx, world }: Stage, provider: StoryProvider, ending = anyEnding(world, provider)): Story {
  const from = later(ctx.now(), -STORY_MS);
  const plot = { seed: world.random.hex(16), currency: CURRENCIES[provider], endings: [ending], from, to: from };
  return found(tellStories({ provider, count: 1, ...plot })[0], "story");
}

/** The provider has it on record, whatever becomes of its notifications. */
export function record(world: World, slug: Slug, sale: Sale): void {
  const { transactions = [], objects = [], settlements = [] } = sale.records();
  world.transactions.push(...transactions);
  world.stripe.objects.push(...objects);
  if (slug === "adyen" || slug === "paddle") world.settlements[slug].push(...settlements);
}

export function sell({ ctx, world }: Stage, slug: Slug, sale: Sale, afterMs = 0): void {
  const { random, courier, sources } = world;
  record(world, slug, sale);
  const order = random.chance(REORDERED_SHARE) ? random.shuffle(sale.notifications) : sale.notifications;
  for (const [index, notification] of order.entries())
    courier.add(sources[slug], notification, later(ctx.now(), afterMs + index * NOTIFICATIONS_APART_MS));
}

export function sellThrough({ ctx, world }: Stage, guest: Guest): void {
  const { slug, account, server } = guest;
  const { currencies, endings } = tellerOf(slug);
  const mishaps = MISHAPS.filter((ending) => endings.includes(ending));
  const ending = world.random.chance(MISHAP_SHARE) ? world.random.pick<Ending>(["paid", ...mishaps]) : "paid";
  const from = later(ctx.now(), -STORY_MS);
  const plot = { seed: world.random.hex(16), currency: currencies[0], endings: [ending], from, to: from };
  const story = found(tellStories({ provider: slug, count: 1, ...plot })[0], "story");
  account.objects.push(...(story.records().objects ?? []));
  for (const [index, told] of story.notifications.entries()) {
    const notification = account.readdress?.(told, server.url) ?? told;
    world.courier.add(guest, notification, later(ctx.now(), index * NOTIFICATIONS_APART_MS));
  }
}

export function sellAnything(stage: Stage, afterMs = 0, slug = stage.world.random.pick(SHARES)): void {
  const { random } = stage.world;
  sell(stage, slug, slug === "paddle" ? paddleSale(random, stage.ctx.now()) : newStory(stage, slug), afterMs);
}

/** Registers an invoice, and gives the payment that would settle it. */
export async function invoice(stage: Stage, changes: { amount?: string; dueAt?: Date } = {}): Promise<Story> {
  const story = newStory(stage, "paymentic", "paid");
  const { reference, amount, currency } = story;
  const dueAt = later(stage.ctx.now(), PAYMENT_TERM_MS);
  const description = stage.world.random.pick(["Wholesale order", "Repair and service", "Gift cards", "Spare parts"]);
  await stage.app.invoices.create({ reference, amount, currency, mode: "live", dueAt, description, ...changes });
  return story;
}

/** Properly signed and unreadable, so it becomes an exception. */
export function sendMangled({ ctx, world }: Stage, provider: StoryProvider): void {
  world.courier.add(world.sources[provider], mangled(provider, world.random.hex(16)), ctx.now());
}
