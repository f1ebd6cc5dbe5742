// Every page and search, over HTTP, at two million notifications and at twenty thousand.
import assert from "node:assert/strict";
import { traverseContractProcedures } from "@orpc/server";
import { request } from "undici";
import { router } from "@/lib/service/operations/router";
import { largeArchive, smallArchive, type Archive } from "./support/archive";
import { figure, median, percentile, secondsOf, type Bench } from "./support/bench";
import { PAGE_QUERIES, UNTIMED } from "./support/page-queries";
import { drawSamples, fillIn } from "./support/page-samples";

const CALLS_PER_ROUND = 7;
const INSTANT_MS = 20;
const MAX_RATIO = 2;
/** A query that has used this much is called no more. */
const LIMIT_PER_QUERY_MS = 2000;

/** The paths of the GET operations that are neither timed nor excused. */
function forgotten(): string[] {
  const timed = PAGE_QUERIES.map((query) => query.replace(/\?.*/, ""));
  const paths: string[] = [];
  traverseContractProcedures({ router, path: [] }, ({ contract }) => {
    const { method, path = "" } = contract["~orpc"].route;
    const shape = new RegExp(`^${path.replace(/\{\w+\}/g, "[^/]+")}$`);
    const isKnown = timed.some((each) => shape.test(each)) || Object.values(UNTIMED).some((each) => each.test(path));
    if (method === "GET" && !isKnown) paths.push(path);
  });
  return paths;
}

/** The worker is off, since it would begin by verifying two million records that it has never seen. */
async function open({ scratch }: Archive, calls: number) {
  const server = await scratch.startServer({ QUITTANCE_WORKER: "off" });
  const samples = await drawSamples(scratch, calls + 1);
  const headers = { authorization: `Bearer ${scratch.key}` };
  async function timeMs(query: string, call: number): Promise<number> {
    const sample = samples[call];
    assert.ok(sample);
    const seconds = await secondsOf(async () => {
      const { statusCode, body } = await request(`${scratch.url}/api/v1${fillIn(query, sample)}`, { headers });
      const text = await body.text();
      assert.equal(statusCode, 200, `${query}: ${text}`);
    });
    return seconds * 1000;
  }
  return { server, timeMs };
}

async function compare(few: Archive, many: Archive, calls: number): Promise<void> {
  const [small, large] = [await open(few, calls), await open(many, calls)];
  console.log(
    `\nPage queries: p95 (and median) of ${calls} calls in ms, at ${few.size} and ${many.size} notifications`,
  );
  let missed = 0;
  for (const query of PAGE_QUERIES) {
    for (const side of [small, large]) await side.timeMs(query, calls);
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
    console.log(`  ${query.padEnd(66)}${figures.join("")}ratio ${figure(ratio)}${misses ? "  MISSED" : ""}`);
  }
  console.log(
    `  ${PAGE_QUERIES.length - missed} of ${PAGE_QUERIES.length} are within ${MAX_RATIO}x or under ${INSTANT_MS} ms.`,
  );
  await Promise.all([small.server.stop(), large.server.stop()]);
}

export async function run(bench: Bench): Promise<void> {
  assert.deepEqual(forgotten(), [], "Each GET operation needs a query or a reason in bench/support/page-queries.ts.");
  await compare(await smallArchive(bench), await largeArchive(bench), Math.ceil(CALLS_PER_ROUND * bench.rounds));
}
