// Two installations with the same mix of records, one a hundred times the other. Benchmarks in one run share them.
import { mangled } from "@/lib/oversight/samples/mishaps";
import { DUTIES } from "@/lib/service/worker/duties";
import type { Scratch } from "@/tools/scratch/installation";
import type { Bench } from "./bench";
import { sendAll } from "./load";
import { multiply } from "./multiply";
import { addEndpoint, delivered, startReceiver } from "./receiver";
import { indexQueued } from "./search-terms";
import { openScratch } from "./sides";
import { addShop, checkBooks, drained, makeTraffic, requestOf } from "./traffic";

const FEW = 20_000;
const MANY = 2_000_000;
/** About 10,000 notifications. The last source is the rare one. */
const SOURCES: [slug: string, provider: string, payments: number][] = [
  ["shop", "paymentic", 3400],
  ["cards", "stripe", 750],
  ["rare", "adyen", 5],
];
const INVALID_EVERY = 100;
const INVOICED_EVERY = 20;

/** Really processed and delivered. */
async function seed(scratch: Scratch): Promise<void> {
  const { url, close } = await startReceiver();
  await addEndpoint(scratch, url);
  const server = await scratch.startServer();
  for (const [slug, provider, payments] of SOURCES) {
    const shop = await addShop(scratch, provider, slug);
    const traffic = makeTraffic(shop, payments);
    for (const { reference, amount, currency } of traffic.stories.filter((_, index) => index % INVOICED_EVERY === 0))
      await scratch.client.invoices.create({ reference, amount, currency, mode: "live" });
    for (let index = 0; index < payments; index += INVALID_EVERY)
      traffic.requests.push(requestOf(shop, mangled(provider, index)));
    await sendAll(scratch.port, traffic.requests);
    await drained(scratch);
    await checkBooks(scratch, shop, traffic);
  }
  await delivered(scratch);
  await server.stop();
  close();
}

async function build(bench: Bench, notifications: number) {
  const scratch = await openScratch(bench);
  bench.atEnd(() => scratch.remove());
  const firstMs = Date.now();
  await seed(scratch);
  const count = async () => Number((await scratch.sql`select sum(count) from inbox_totals`)[0]?.sum);
  await multiply(scratch, Math.max(1, Math.round(notifications / (await count())) - 1), {
    firstMs,
    lastMs: Date.now(),
  });
  for (const duty of DUTIES)
    if (duty.name.startsWith("fold ")) await duty.run(scratch.ctx, new AbortController().signal);
  await scratch.sql`insert into search_queue (record_id, kind) select id, 'payment' from payments order by id`;
  await indexQueued(scratch);
  await scratch.sql`vacuum analyze`;
  await scratch.sql`checkpoint`;
  return { scratch, size: (await count()).toLocaleString("en") };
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
