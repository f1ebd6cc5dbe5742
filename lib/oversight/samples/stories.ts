// Seeded payments, each with its notifications and what the books must show once all of them are processed.
import { toDecimal, toMicros } from "@/db/micros";
import { SECOND_MS } from "@/lib/kernel/durations";
import { sumOf } from "@/lib/kernel/money/amount";
import { providerOf } from "@/lib/providers/registry";
import type { SimulatedNotification } from "@/lib/providers/sampling/notification";
import type { OfficialRecords } from "@/lib/providers/sampling/official";
import { fromHundredths, type Ending } from "@/lib/providers/sampling/plot";
import { seededRandom } from "@/lib/providers/sampling/random";
import type { Teller } from "@/lib/providers/sampling/teller";

export function tellerOf(provider: string): Teller {
  const { samples, title } = providerOf({ provider });
  if ("teller" in samples) return samples.teller;
  throw new Error(`${title} tells no stories.`);
}

/** Amounts are written as the API writes them. */
export interface Totals {
  currency: string;
  received: string;
  refunded: string;
  disputed: string;
  fees: string;
}

export interface Story extends Totals {
  ending: Ending;
  externalId: string;
  reference: string;
  status: "paid" | "failed";
  amount: string;
  startsAt: Date;
  /** In the order in which the provider sends them. */
  notifications: SimulatedNotification[];
  /** What the provider's API or statement says of it, once it has ended. */
  records: () => OfficialRecords;
}

export interface StoryOptions {
  provider: string;
  /** The same seed gives the same ids, so that telling it again only repeats. */
  seed: string | number;
  count: number;
  /** The stories begin evenly spread over this range. The minute before the last is the default. */
  from?: Date;
  to?: Date;
  live?: boolean;
  currency?: string;
  /** Used in turn. Without them most payments are simply paid. */
  endings?: readonly Ending[];
  /** What each of them pays, in hundredths. Without it, each has an order of its own. */
  order?: { reference: string; amount: number };
}

const STEP_MS = 5 * SECOND_MS;
const PLAINLY_PAID_SHARE = 0.7;

const written = (hundredths: number) => toDecimal(toMicros(fromHundredths(hundredths)), 2);

function refundsOf(ending: Ending, amount: number): number[] {
  const third = Math.floor(amount / 3);
  return ending === "refunded" ? [third, amount - third] : ending === "partly_refunded" ? [third] : [];
}

/** Lazy, so that a long run holds one story at a time. */
export function* eachStory(options: StoryOptions): Generator<Story> {
  const { provider, seed, count, live = true, endings, to = new Date(Date.now() - 60 * SECOND_MS) } = options;
  const from = options.from?.getTime() ?? to.getTime() - 60 * SECOND_MS;
  const teller = tellerOf(provider);
  const random = seededRandom(`${provider}:${seed}`);
  const anyEnding = (): Ending =>
    random.chance(PLAINLY_PAID_SHARE) ? "paid" : random.pick(["paid", ...teller.endings]);

  for (let index = 0; index < count; index++) {
    const ending = endings?.[index % endings.length] ?? anyEnding();
    if (![...teller.endings, ...(teller.troubles ?? [])].includes(ending))
      throw new Error(`${provider} has no notifications for "${ending}".`);
    const start = from + Math.floor(((to.getTime() - from) * index) / count);
    const amount = options.order?.amount ?? 500 + random.below(24_500);
    const refunds = refundsOf(ending, amount);
    const currency = options.currency ?? random.pick(teller.currencies);
    const reference = options.order?.reference ?? `ORDER-${random.hex(10).toUpperCase()}`;
    const at = (step: number) => new Date(start + step * STEP_MS);
    const told = teller.tell({
      ending,
      amount,
      fee: Math.ceil(amount / 80),
      refunds,
      currency,
      reference,
      live,
      at,
      random,
    });
    yield {
      ending,
      externalId: told.externalId,
      reference,
      status: ending === "failed" ? "failed" : "paid",
      currency,
      amount: written(amount),
      received: written(ending === "failed" ? 0 : amount),
      refunded: written(refunds.reduce((sum, refund) => sum + refund, 0)),
      disputed: written(ending === "dispute_lost" || ending === "disputed" ? amount : 0),
      fees: written(told.fee),
      startsAt: at(0),
      notifications: told.notifications,
      records: told.records,
    };
  }
}

export const tellStories = (options: StoryOptions): Story[] => [...eachStory(options)];

/** What the source's balances must be, in order of currency. */
export function totalsOf(stories: Story[]): Totals[] {
  const paid = stories.filter(({ status }) => status === "paid");
  return [...new Set(paid.map(({ currency }) => currency))].sort().map((currency) => {
    const own = paid.filter((story) => story.currency === currency);
    const sum = (field: keyof Totals) => toDecimal(sumOf(own.map((story) => toMicros(story[field]))), 2);
    return {
      currency,
      received: sum("received"),
      refunded: sum("refunded"),
      disputed: sum("disputed"),
      fees: sum("fees"),
    };
  });
}
