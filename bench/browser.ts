// In Chromium: the JavaScript that each page loads, and the frames of a long list as it scrolls.
import assert from "node:assert/strict";
import { chromium, type BrowserContext } from "@playwright/test";
import { transaction } from "@/lib/kernel/context";
import { setPassword } from "@/lib/oversight/auth/passwords";
import playwright from "@/playwright.config";
import { ADMIN_EMAIL, type Scratch } from "@/tools/scratch/installation";
import { smallArchive } from "./support/archive";
import { figure, median, percentile, type Bench } from "./support/bench";
import { drawSamples, fillIn } from "./support/page-queries";
import { adminOf } from "./support/sides";

const PAGES =
  "/sign-in / /inbox /inbox/{notification} /payments /exceptions /messages /reconciliations /wallets /ledger";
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
    console.log("\nJavaScript on a first visit, KiB as sent");
    for (const path of PAGES.split(" "))
      console.log(`  ${path.padEnd(36)}${figure(await scriptKib(context, scratch.url + fillIn(path, sample)))}`);
    await scroll(bench, context, scratch);
  } finally {
    await browser.close();
    await server.stop();
  }
}
