// Two installations with the same mix of records, one a hundred times the other. Benchmarks in one run share them.
import { mangled } from "@/lib/simulator/mishaps";
import type { StoryProvider } from "@/lib/simulator/stories";
import type { Trial } from "@/lib/trial/installation";
import { DUTIES } from "@/lib/worker/duties";
import type { Bench } from "./bench";
import { sendAll } from "./load";
import { multiply } from "./multiply";
import { addEndpoint, delivered, startReceiver } from "./receiver";
import { openTrial } from "./sides";
import { addShop, checkBooks, drained, makeTraffic, requestOf } from "./traffic";

const FEW = 20_000;
const MANY = 2_000_000;
/** About 10,000 notifications. The last source is the rare one. */
const SOURCES: [slug: string, provider: StoryProvider, payments: number][] = [
  ["shop", "paymentic", 3400],
  ["cards", "stripe", 750],
  ["rare", "adyen", 5],
];
const INVALID_EVERY = 100;
const INVOICED_EVERY = 20;

/** Really processed and delivered. */
async function seed(trial: Trial): Promise<void> {
  const { url, close } = await startReceiver();
  await addEndpoint(trial, url);
  const server = await trial.startServer();
  for (const [slug, provider, payments] of SOURCES) {
    const shop = await addShop(trial, provider, slug);
    const traffic = makeTraffic(shop, payments);
    for (const { reference, amount, currency } of traffic.stories.filter((_, index) => index % INVOICED_EVERY === 0))
      await trial.client.invoices.create({ reference, amount, currency, mode: "live" });
    for (let index = 0; index < payments; index += INVALID_EVERY)
      traffic.requests.push(requestOf(shop, mangled(provider, index)));
    await sendAll(trial.port, traffic.requests);
    await drained(trial);
    await checkBooks(trial, shop, traffic);
  }
  await delivered(trial);
  await server.stop();
  close();
}

async function build(bench: Bench, notifications: number) {
  const trial = await openTrial(bench);
  bench.atEnd(() => trial.remove());
  const firstMs = Date.now();
  await seed(trial);
  const count = async () => Number((await trial.sql`select sum(count) from inbox_totals`)[0]?.sum);
  await multiply(trial, Math.max(1, Math.round(notifications / (await count())) - 1), { firstMs, lastMs: Date.now() });
  for (const duty of DUTIES) if (duty.name.startsWith("fold ")) await duty.run(trial.ctx, new AbortController().signal);
  await trial.sql`vacuum analyze`;
  await trial.sql`checkpoint`;
  return { trial, size: (await count()).toLocaleString("en") };
}

export type Archive = Awaited<ReturnType<typeof build>>;

const built = new Map<number, Archive>();

async function archiveOf(bench: Bench, notifications: number): Promise<Archive> {
  const archive = built.get(notifications) ?? (await build(bench, notifications));
  built.set(notifications, archive);
  return archive;
}

export const smallArchive = (bench: Bench) => archiveOf(bench, FEW);
export const largeArchive = (bench: Bench) => archiveOf(bench, Math.max(FEW, bench.sized(MANY)));
