// Notifications received and applied per second, beside job queues that do the same writes and a floor that does none.
import assert from "node:assert/strict";
import type { Scratch } from "@/tools/scratch/installation";
import { column, figure, inRounds, report, type Bench } from "./support/bench";
import { sendPayments, shareOf, SIDE_NAMES, startSide, type Side } from "./support/intake-sides";
import { sendAll } from "./support/load";
import { addEndpoint, delivered, startReceiver } from "./support/receiver";
import { withScratch } from "./support/sides";
import { addShop, checkFollowUps, followedUp, makeTraffic, type Shop } from "./support/traffic";

interface Load {
  provider: string;
  payments: number;
  /** What each body is grown to. */
  bodyBytes?: number;
}

const WARM_UPS: Load[] = [
  { provider: "stripe", payments: 1500 },
  { provider: "paymentic", payments: 3000 },
];
/** A job for each notification reaches its pace after about 1,200 of them. */
const LEAST_WARM_UP_SHARE = 1 / 4;
const LOADS: (Load & { name: string })[] = [
  { name: "Paymentic's", provider: "paymentic", payments: 9000 },
  { name: "Stripe's", provider: "stripe", payments: 4000 },
  { name: "Stripe's with line items", provider: "stripe", payments: 1200, bodyBytes: 20_000 },
];

/** The others run when `--sides` names them. */
const USUAL_SIDES: Side[] = ["Quittance", "graphile-worker", "pg-boss", "pg-boss-grouped", "floor"];

interface Rates {
  booked: number;
  followedUp: number;
  meanBodyBytes: number;
}

type Measure = (scratch: Scratch, shop: Shop, load: Load) => Promise<Rates>;

async function book(scratch: Scratch, shop: Shop, { payments, bodyBytes }: Load, isDelivered = false): Promise<Rates> {
  let bookedAt = 0;
  const { traffic, startedAt, perSecond } = await sendPayments(scratch, shop, payments, {
    bodyBytes,
    async andThen() {
      if (isDelivered) await delivered(scratch);
      bookedAt = performance.now();
      await followedUp(scratch);
    },
  });
  await checkFollowUps(scratch, shop, traffic);
  const { length } = traffic.requests;
  return {
    booked: (length * 1000) / (bookedAt - startedAt),
    followedUp: perSecond,
    meanBodyBytes: traffic.bodyBytes / length,
  };
}

const storeOnly: Measure = async ({ port, sql }, shop, { payments, bodyBytes }) => {
  const traffic = makeTraffic(shop, payments, { bodyBytes });
  const { length } = traffic.requests;
  const { seconds } = await sendAll(port, traffic.requests);
  const [stored] = await sql`
    select count(*)::int, sum(length(body))::float8 as bytes from requests where slug = ${shop.source.slug}`;
  assert.deepEqual({ ...stored }, { count: length, bytes: traffic.bodyBytes });
  return { booked: length / seconds, followedUp: length / seconds, meanBodyBytes: traffic.bodyBytes / length };
};

/** One installation takes each load in turn, at a source of its own. */
async function takeLoads(bench: Bench, scratch: Scratch, side: Side, measure: Measure): Promise<Rates[]> {
  await startSide(scratch, side);
  const rates: Rates[] = [];
  for (const [index, load] of [...WARM_UPS, ...LOADS].entries()) {
    const shop = await addShop(scratch, load.provider, `shop-${index}`);
    const share = index < WARM_UPS.length ? Math.max(shareOf(side), LEAST_WARM_UP_SHARE) : shareOf(side);
    rates.push(await measure(scratch, shop, { ...load, payments: bench.sized(load.payments * share) }));
  }
  return rates.slice(WARM_UPS.length);
}

/** The clock stops when the last message is acknowledged and its attempt stored. */
async function takeAndDeliver(bench: Bench, scratch: Scratch, side: Side): Promise<Rates[]> {
  const { url, arrivals, close } = await startReceiver();
  await addEndpoint(scratch, url);
  const rates = await takeLoads(bench, scratch, side, (...given) => book(...given, true)).finally(close);
  const [written] = await scratch.sql`select count(*)::int from messages`;
  assert.ok(arrivals.size > 0);
  assert.equal(arrivals.size, written?.count);
  return rates;
}

const play = (bench: Bench, side: Side) => () =>
  withScratch(bench, (scratch) =>
    side === "Quittance-delivering"
      ? takeAndDeliver(bench, scratch, side)
      : takeLoads(bench, scratch, side, side === "floor" ? storeOnly : book),
  );

function sideNamed(name: string): Side {
  const side = SIDE_NAMES.find((known) => known.toLowerCase() === name.toLowerCase());
  if (!side) throw new Error(`There is no side "${name}". There are: ${SIDE_NAMES.join(", ")}.`);
  return side;
}

export async function run(bench: Bench): Promise<void> {
  const sides = bench.sides?.map(sideNamed) ?? USUAL_SIDES;
  const results = await inRounds(bench, Object.fromEntries(sides.map((side) => [side, play(bench, side)])));
  for (const [index, { name }] of LOADS.entries()) {
    const figures = (field: keyof Rates) => column(results, (rates) => rates[index]?.[field] ?? NaN);
    const [bytes = NaN] = Object.values(figures("meanBodyBytes")).flat();
    report(`Received and applied per second, ${name} (${figure(bytes)} bytes)`, figures("booked"));
    report("The same, until the search's terms are written and double payments looked for", figures("followedUp"));
  }
}
