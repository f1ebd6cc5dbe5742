// What the dashboard asks of the API, over HTTP, at two million notifications and at twenty thousand.
import assert from "node:assert/strict";
import { request } from "undici";
import { largeArchive, smallArchive, type Archive } from "./support/archive";
import { figure, median, percentile, secondsOf, type Bench } from "./support/bench";
import { drawSamples, fillIn, PAGE_QUERIES } from "./support/page-queries";

const CALLS_PER_ROUND = 14;
const INSTANT_MS = 20;
const MAX_RATIO = 2;
/** A query that has used this much is called no more. */
const LIMIT_PER_QUERY_MS = 5000;

async function open({ scratch }: Archive, calls: number) {
  const server = await scratch.startServer();
  const samples = await drawSamples(scratch, calls);
  const headers = { authorization: `Bearer ${scratch.key}` };
  async function timeMs(query: string, call: number): Promise<number> {
    const sample = samples[call % samples.length];
    assert.ok(sample);
    const seconds = await secondsOf(async () => {
      const { statusCode, body } = await request(`${scratch.url}/api/v1${fillIn(query, sample)}`, { headers });
      const text = await body.text();
      assert.equal(statusCode, 200, `${query}: ${text}`);
    });
    return seconds * 1000;
  }
  for (const query of PAGE_QUERIES) await timeMs(query, calls - 1);
  return { server, timeMs };
}

export async function run(bench: Bench): Promise<void> {
  const [few, many] = [await smallArchive(bench), await largeArchive(bench)];
  const calls = CALLS_PER_ROUND * bench.rounds;
  const [small, large] = [await open(few, calls + 1), await open(many, calls + 1)];
  console.log(
    `\nPage queries: p95 (and median) of ${calls} calls in ms, at ${few.size} and ${many.size} notifications`,
  );
  let missed = 0;
  for (const query of PAGE_QUERIES) {
    const times = { small: [] as number[], large: [] as number[] };
    const deadline = performance.now() + LIMIT_PER_QUERY_MS;
    for (let call = 0; call < calls && performance.now() < deadline; call++) {
      times.small.push(await small.timeMs(query, call));
      times.large.push(await large.timeMs(query, call));
    }
    const p95 = (values: number[]) => percentile(values, 0.95);
    const ratio = p95(times.large) / p95(times.small);
    const misses = ratio > MAX_RATIO && p95(times.large) >= INSTANT_MS;
    if (misses) missed++;
    const figures = [times.small, times.large].map((ms) => `${figure(p95(ms))} (${figure(median(ms))})`.padEnd(16));
    console.log(`  ${query.padEnd(62)}${figures.join("")}ratio ${figure(ratio)}${misses ? "  MISSED" : ""}`);
  }
  console.log(
    `  ${PAGE_QUERIES.length - missed} of ${PAGE_QUERIES.length} are within ${MAX_RATIO}x or under ${INSTANT_MS} ms.`,
  );
  await Promise.all([small.server.stop(), large.server.stop()]);
}
