import type { Page } from "@playwright/test";
import { sql } from "drizzle-orm";
import { awake } from "./support/awake";
import { PASSWORD } from "./support/people";
import { ADMIN_EMAIL } from "./support/product";
import { expect, test } from "./support/test";

const htmlOf = async (page: Page, path: string, headers = {}) => (await page.request.get(path, { headers })).text();

async function addWallet(api, reference = "acme") {
  const { id } = await api.post("/wallets", { reference, currency: "USD", mode: "test" });
  await api.post(`/wallets/${id}/credits`, { amount: "12500", reason: "Trial" }, { "idempotency-key": "first" });
  return `/wallets/${id}`;
}

/** Opens a page whose scripts come only when the function that this returns is called. */
async function openWithoutScripts(page: Page, path: string) {
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/_next/static/**/*.js", (route) => released.then(() => route.continue()));
  await page.goto(path, { waitUntil: "commit" });
  return async () => {
    release();
    await page.unrouteAll({ behavior: "wait" });
  };
}

test("pages that are drawn at the same moment hold only their own reader's data", async ({ page, api, person }) => {
  await api.post("/keys", { name: "Key of the admin", role: "viewer" });
  const wallet = await addWallet(api, "</script><b>acme");
  const viewer = await person("viewer", "Vera Viewer");
  const [{ value: session }] = await page.context().cookies();

  const rounds = Array.from({ length: 6 }, () =>
    Promise.all([
      htmlOf(page, "/settings/keys"),
      htmlOf(viewer.page, "/settings/keys"),
      htmlOf(page, wallet, { "accept-language": "de-DE,en;q=0.5" }),
      htmlOf(viewer.page, wallet, { "accept-language": "en-US" }),
    ]),
  );
  for (const [adminKeys, viewerKeys, adminWallet, viewerWallet] of await Promise.all(rounds)) {
    expect(adminKeys).toContain("Key of the admin");
    expect(adminKeys).not.toContain(session.slice(0, 20));
    expect(viewerKeys).not.toContain("Key of the admin");
    expect(viewerKeys).toContain(viewer.email);
    expect(adminWallet).toContain("12.500,00");
    expect(adminWallet).not.toContain(viewer.email);
    expect(viewerWallet).toContain("12,500.00");
    expect(viewerWallet).not.toContain(ADMIN_EMAIL);
    expect(viewerWallet).not.toContain("<b>acme");
  }

  for (const [path, refusal] of [
    [`/customers/${crypto.randomUUID()}`, "Not open to you"],
    [`/payments/${crypto.randomUUID()}`, "Not found"],
  ]) {
    expect(await (await viewer.page.goto(path)).text()).toContain(refusal);
    await expect(viewer.page.getByText(refusal)).toBeVisible();
  }
});

test("what is typed and pressed before the scripts come is done once, and signing in leads back", async ({
  page,
  api,
}) => {
  const wallet = await addWallet(api);
  await page.context().clearCookies();
  const addresses: string[] = [];
  page.on("request", (request) => addresses.push(request.url()));

  let sendScripts = await openWithoutScripts(page, `${wallet}?tab=holds`);
  await page.getByLabel("Email").fill(ADMIN_EMAIL);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await sendScripts();
  await expect(page).toHaveURL(`${wallet}?tab=holds`);
  expect(addresses.join()).not.toContain("horse");

  sendScripts = await openWithoutScripts(page, wallet);
  await page.getByLabel("Usage in USD").fill("7");
  await page.getByRole("button", { name: "Debit", exact: true }).click({ clickCount: 3 });
  await sendScripts();
  await expect(page.getByText("Debited. 12,493.00 USD is left.")).toBeVisible();
  expect(await api.get(wallet)).toMatchObject({ available: "12493.00" });
});

test.describe("far from the server", () => {
  test.use({ timezoneId: "Asia/Tokyo", locale: "fr-CH" });

  test("times come in the reader's zone, and a move needs no call of the API", async ({ page, api }) => {
    const wallet = await addWallet(api);
    await page.goto("/wallets");
    expect(await htmlOf(page, wallet)).toMatch(/<time [^>]*title="[^"]*(UTC|GMT)\+9"/);

    await page.route("**/api/**", (route) => route.abort());
    await page.getByRole("link", { name: "acme" }).click();
    await expect(page.getByRole("table", { name: "Statement" })).toContainText("Trial");
  });
});

test("a query that hangs does not hold the page, which then asks for itself", async ({ page, api, product }) => {
  await addWallet(api);
  await product.ctx.db.transaction(async (db) => {
    await db.execute(sql`lock table wallets`);
    await page.goto("/wallets", { waitUntil: "commit" });
    await expect(page.getByRole("heading", { name: "Wallets" })).toBeVisible();
    await expect(page.getByRole("status", { name: "Loading" })).toBeVisible();
    await awake(page);
  });
  await expect(page.getByRole("link", { name: "acme" })).toBeVisible();
});

test("text that was just typed into a filter does not call off a slow move", async ({ page }) => {
  await page.clock.install();
  await page.goto("/payments");
  await page.clock.pauseAt(Date.now() + 60_000);
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(/\/invoices/, (route) => released.then(() => route.continue()));
  await page.getByRole("main").getByRole("searchbox").fill("order");
  await page.getByRole("link", { name: "Invoices" }).click();
  await page.clock.runFor(1000);
  await page.clock.resume();
  release();
  await expect(page.getByRole("heading", { name: "Invoices", level: 1 })).toBeVisible();
});
