// The search, the story and the customer's page at two million payments that have names, addresses and cards.
import assert from "node:assert/strict";
import { request } from "undici";
import type { Scratch } from "@/tools/scratch/installation";
import { figure, median, percentile, secondsOf, type Bench } from "./support/bench";
import { indexQueued } from "./support/search-terms";
import { withScratch } from "./support/sides";

const PAYMENTS = 2_000_000;
const CALLS_PER_ROUND = 14;
const LIMIT_MS = 100;

/** Written straight to the table. A fifth of the customers are Annas, and a tenth of the cards end in 4242. */
const generate = ({ sql }: Scratch, count: number) => sql`
  insert into payments (id, source_id, external_id, status, currency, amount, received, refunded, disputed, allocated,
    revision, created_at, paid_at, updated_at, reference, email, particulars)
  select (lpad(to_hex((extract(epoch from at) * 1000)::bigint), 12, '0') || '7' || left(hash, 3) || '8' || right(hash, 15))::uuid,
    (select id from sources), 'pi_' || left(hash, 24), 'paid', 'PLN', amount, amount, 0, 0, 0, 1, at, at, at,
    'ZAM-' || (1000000 + n), lower(given || '.' || family) || customer || '@example.com',
    json_build_object('customerName', given || ' ' || family, 'customerId', 'cus_' || left(md5(customer::text), 14),
      'metadata', json_build_object('plan', (array['team', 'solo'])[1 + n % 2]),
      'method', json_build_object('type', 'card', 'brand', 'visa', 'last4',
        case when customer % 10 = 0 then '4242' else lpad((customer % 9973)::text, 4, '0') end))
  from generate_series(1, ${count}::int) n, md5(n::text) hash, abs(hashint4(n) % greatest(${count}::int / 4, 1)) customer,
    lateral (select now() - (${count}::int - n) * interval '15 s' as at, (500 + n::bigint * 7919 % 24500) / 100.0 as amount,
      (array['Anna', 'Piotr', 'Maria', 'John', 'Olga'])[1 + customer % 5] as given,
      'Kow' || translate((customer % 20011)::text, '0123456789', 'aeioulnrst') as family) made`;

type Sample = Record<
  "id" | "reference" | "number" | "name" | "surname" | "email" | "customer" | "last4" | "amount",
  string
>;

const drawSamples = ({ sql }: Scratch, count: number) => sql<Sample[]>`
  select id, lower(reference) as reference, right(reference, 6) as number, particulars ->> 'customerName' as name,
    split_part(particulars ->> 'customerName', ' ', 2) as surname, email, particulars ->> 'customerId' as customer,
    particulars -> 'method' ->> 'last4' as last4, amount::numeric(12, 2)::text
  from (select * from payments order by random() limit ${count}) drawn`;

const SOUGHT =
  "{reference} {number} {name} {surname} {email} {customer} {last4} {amount} anna zam team 4242 nothing".split(" ");
const QUERIES = [
  ...SOUGHT.map((text) => `/search?q=${text}`),
  ...["{surname}", "{number}", "anna", "team", "4242"].map((text) => `/payments?q=${text}`),
  "/payments/{id}/story",
  "/payments/{id}/customer",
];

async function measure(scratch: Scratch, bench: Bench): Promise<void> {
  const [count, calls] = [bench.sized(PAYMENTS), CALLS_PER_ROUND * bench.rounds];
  await scratch.startServer({ QUITTANCE_WORKER: "off" });
  await scratch.client.sources.create({
    slug: "cards",
    provider: "stripe",
    mode: "live",
    secret: `whsec_${scratch.key}`,
  });
  await generate(scratch, count);
  const seconds = await secondsOf(() => indexQueued(scratch));
  await scratch.sql`vacuum analyze`;
  const [size] =
    await scratch.sql`select count(*)::int as terms, pg_total_relation_size('search_terms') as bytes from search_terms`;
  const each = `${figure(Number(size?.terms) / count)} terms and ${figure(Number(size?.bytes) / count)} bytes each`;
  console.log(`\nIndexed ${count.toLocaleString("en")} payments at ${figure(count / seconds)} a second: ${each}.`);
  console.log(`p95 (and median) of ${calls} calls in ms`);

  const [first, ...samples] = await drawSamples(scratch, calls + 1);
  assert.ok(first);
  async function timeMs(query: string, sample: Sample): Promise<number> {
    const path = query.replace(/\{(\w+)\}/, (_, name: keyof Sample) => encodeURIComponent(sample[name]));
    const seconds = await secondsOf(async () => {
      const { statusCode, body } = await request(`${scratch.url}/api/v1${path}`, {
        headers: { authorization: `Bearer ${scratch.key}` },
      });
      const text = await body.text();
      assert.equal(statusCode, 200, `${path}: ${text}`);
      assert.equal(text.startsWith('{"data":[]'), path.endsWith("nothing"), `${path}: ${text}`);
    });
    return seconds * 1000;
  }
  for (const query of QUERIES) {
    await timeMs(query, first);
    const times = [];
    for (const sample of samples) times.push(await timeMs(query, sample));
    const p95 = percentile(times, 0.95);
    console.log(`  ${query.padEnd(36)}${figure(p95)} (${figure(median(times))})${p95 < LIMIT_MS ? "" : "  MISSED"}`);
  }
}

export const run = (bench: Bench): Promise<void> => withScratch(bench, (scratch) => measure(scratch, bench));
