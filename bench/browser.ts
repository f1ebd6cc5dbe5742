// In Chromium: the round trips and the JavaScript that each page takes, and the frames of a long list as it scrolls.
import assert from "node:assert/strict";
import { chromium, type BrowserContext, type Page } from "@playwright/test";
import { transaction } from "@/lib/kernel/context";
import { setPassword } from "@/lib/oversight/auth/passwords";
import playwright from "@/playwright.config";
import { ADMIN_EMAIL, type Scratch } from "@/tools/scratch/installation";
import { smallArchive } from "./support/archive";
import { figure, inRounds, median, percentile, type Bench } from "./support/bench";
import { drawSamples, fillIn } from "./support/page-samples";
import { adminOf } from "./support/sides";

const PAGES =
  "/sign-in / /inbox /inbox/{notification} /payments /exceptions /messages /reconciliations /wallets /ledger";
/** So long that the time of the work itself hardly blurs the count. */
const LATENCY_MS = 500;
const ROWS = 10_000;
const FRAMES = 300;
const PIXELS_PER_FRAME = 120;

/** With an empty cache, until the page has its data. What it fetches ahead for its links is left out. */
async function scriptKib(browser: BrowserContext, url: string) {
  const page = await browser.newPage();
  // Routing also switches the cache off.
  await page.route(/[?&]_rsc=/, (route) => route.abort());
  await page.goto(url, { waitUntil: "networkidle" });
  const scripts = await page.evaluate(() =>
    (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
      .filter(({ name }) => new URL(name).pathname.endsWith(".js"))
      .map(({ encodedBodySize }) => encodedBodySize),
  );
  await page.close();
  return scripts.reduce((sum, bytes) => sum + bytes, 0) / 1024;
}

/** Gives the time of the first frame that shows the page at `pathname` with no skeleton. */
const CONTENT_SHOWN = `window.contentShown = (pathname) => new Promise(function look(resolve) {
  requestAnimationFrame(() =>
    location.pathname === pathname && document.querySelector("main h1") && !document.querySelector("[aria-label=Loading]")
      ? resolve(performance.now())
      : look(resolve));
});
window.firstShown = contentShown(location.pathname);`;

async function timed(browser: BrowserContext, latency: number, measure: (page: Page) => Promise<number>) {
  const page = await browser.newPage();
  await page.addInitScript(CONTENT_SHOWN);
  const session = await browser.newCDPSession(page);
  await session.send("Network.enable");
  await session.send("Network.clearBrowserCache");
  const unlimited = { offline: false, downloadThroughput: -1, uploadThroughput: -1 };
  await session.send("Network.emulateNetworkConditions", { ...unlimited, latency });
  return measure(page).finally(() => page.close());
}

async function coldLoad(page: Page, url: string) {
  await page.goto(url, { waitUntil: "commit" });
  return page.evaluate<number>("firstShown");
}

/** From a page that links to none of the others, so that nothing has been fetched ahead. */
async function move(page: Page, url: string) {
  const { origin, pathname } = new URL(url);
  await page.goto(`${origin}/search`);
  await page.locator("html[data-waking]").waitFor({ state: "detached" });
  const to = JSON.stringify(pathname);
  return page.evaluate<number>(
    `{ const start = performance.now(); next.router.push(${to}); contentShown(${to}).then((end) => end - start) }`,
  );
}

/** Each round trip in series adds the latency once, so no more of them can fit into the time than this gives. */
async function roundTrips(bench: Bench, browser: BrowserContext, url: string, visit: typeof move) {
  const { near, far } = await inRounds(bench, {
    near: () => timed(browser, 0, (page) => visit(page, url)),
    far: () => timed(browser, LATENCY_MS, (page) => visit(page, url)),
  });
  const [nearMs, farMs] = [median(near), median(far)];
  return `${Math.floor(farMs / LATENCY_MS)} (${figure(nearMs)} ms, ${figure(farMs)} ms)`.padEnd(26);
}

async function scroll(bench: Bench, browser: BrowserContext, { url }: Scratch): Promise<void> {
  const page = await browser.newPage();
  await page.goto(`${url}/inbox`);
  const rows = bench.sized(ROWS);
  await page.waitForFunction(
    (wanted) => {
      scrollTo(0, document.documentElement.scrollHeight);
      return Number(document.querySelector("tbody tr[aria-rowindex]")?.getAttribute("aria-rowindex")) >= wanted;
    },
    rows,
    { timeout: 120_000 },
  );
  const framesMs = await page.evaluate(
    async ({ frames, pixels }) => {
      const times = [await new Promise<number>(requestAnimationFrame)];
      while (times.length <= frames) {
        scrollBy(0, -pixels);
        times.push(await new Promise<number>(requestAnimationFrame));
      }
      return times.slice(1).map((time, index) => time - (times[index] ?? time));
    },
    { frames: FRAMES, pixels: PIXELS_PER_FRAME },
  );
  console.log(
    `\nScrolling ${rows.toLocaleString("en")} loaded rows by ${PIXELS_PER_FRAME} px a frame: a frame takes`,
    `${figure(median(framesMs))} ms (p95 ${figure(percentile(framesMs, 0.95))}), with ${await page.locator("tbody tr").count()} rows in the page.`,
  );
}

export async function run(bench: Bench): Promise<void> {
  const { scratch } = await smallArchive(bench);
  const [sample] = await drawSamples(scratch, 1);
  assert.ok(sample);
  const password = crypto.randomUUID();
  const { userId } = await adminOf(scratch);
  await transaction(scratch.ctx, (tx) => setPassword(tx, userId, password));
  const server = await scratch.startServer();
  const browser = await chromium.launch(playwright.use?.launchOptions);
  try {
    const context = await browser.newContext({ viewport: playwright.use?.viewport });
    assert.ok(
      (await context.request.post(`${scratch.url}/api/auth/sign-in`, { data: { email: ADMIN_EMAIL, password } })).ok(),
    );
    console.log(`\nRound trips in series until the content shows (its time as it is, and with ${LATENCY_MS} ms added)`);
    console.log(`  ${"".padEnd(26)}${"Cold".padEnd(26)}${"A move".padEnd(26)}JavaScript, KiB as sent`);
    for (const path of PAGES.split(" ")) {
      const url = scratch.url + fillIn(path, sample);
      const kib = await scriptKib(context, url);
      const cold = await roundTrips(bench, context, url, coldLoad);
      const moved = path === "/sign-in" ? "".padEnd(26) : await roundTrips(bench, context, url, move);
      console.log(`  ${path.padEnd(26)}${cold}${moved}${figure(kib)}`);
    }
    await scroll(bench, context, scratch);
  } finally {
    await browser.close();
    await server.stop();
  }
}
