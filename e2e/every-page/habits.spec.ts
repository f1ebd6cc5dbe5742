import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/test";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const submit = (page: Page) => page.getByRole("dialog").locator("[type=submit]").click();

async function addWallet(api, fields = {}) {
  const { id } = await api.post("/wallets", { reference: "acme", currency: "USD", mode: "test", ...fields });
  const post = (kind: string, amount: string) =>
    api.post(`/wallets/${id}/${kind}`, { amount, reason: "Trial" }, { "idempotency-key": crypto.randomUUID() });
  await post("credits", "12500");
  return { id, post, path: `/wallets/${id}` };
}

test("a form saves only what was changed, and shows both values of a conflict", async ({ page, api }) => {
  const { path } = await addWallet(api, { topUp: { target: "100" } });
  await page.goto(path);
  await press(page, "Settings");
  await page.getByLabel("Floor", { exact: true }).fill("");
  await submit(page);
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveText("Floor: must not be empty");
  await page.getByLabel("Floor", { exact: true }).fill("20,00");
  await page.getByLabel("Days of grace").fill("9");
  await page.getByLabel("Spending limit").fill("1,234");
  await page.getByLabel("1,234.00 (thousands)").check();
  await api.patch(path, { topUp: { enabled: false, paymentMethod: "declines" }, graceDays: 30 });
  await submit(page);
  await expect(page.getByRole("row", { name: "Days of grace 30 9" })).toBeVisible();
  await expectAccessible(page);
  await press(page, "Keep theirs");
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(await api.get(path)).toMatchObject({
    spendingLimit: "1234.00",
    graceDays: 30,
    topUp: { enabled: false, paymentMethod: "declines" },
  });
});

test("an open page follows changes, and asks for nothing else while there are none", async ({ page, api }) => {
  const wallet = await addWallet(api, { topUp: { target: "100" } });
  const hold = await wallet.post("holds", "5");
  await page.goto(`${wallet.path}?tab=holds`);
  await press(page, "Release");
  // The capture comes between the click and the server.
  await page.route("**/rpc/holds/release", async (route) => {
    await api.post(`/holds/${hold.id}/capture`, { amount: "5" }, { "idempotency-key": "capture" });
    await route.continue();
  });
  await submit(page);
  await expect(page.getByText("Nothing is held")).toBeVisible();
  await expect(page.locator("[data-sonner-toast]")).toContainText("captured");

  for (const stopped of [true, false]) {
    await api.put("/top-up-stop", { stopped, reason: "Trial" });
    await expect(page.getByText("All top-ups are stopped")).toBeVisible({ visible: stopped });
  }
  await expect(async () => {
    for (let asked = 0; asked < 3; asked++) expect((await page.waitForRequest("**/api/**")).url()).toContain("changes");
  }).toPass({ timeout: 30_000 });
});

test("a lost answer repeats nothing, and a secret survives a stray click", async ({ page, api }) => {
  await page.goto("/endpoints");
  await page
    .getByRole("button", { name: /Add an endpoint/ })
    .first()
    .click();
  await page.getByLabel("URL").fill("http://127.0.0.1:9/hook");
  await page.route("**/rpc/endpoints/create", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await submit(page);
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveText("Quittance cannot be reached.");
  await submit(page);
  await expect(page.getByText(/^whsec_/)).toBeVisible();
  const [endpoint, ...others] = await api.list("/endpoints");
  expect(others).toEqual([]);

  await page.goto(`/endpoints/${endpoint.id}`);
  for (const isSecond of [false, true]) {
    await press(page, "More actions");
    await page.getByRole("menuitem", { name: "Rotate the secret" }).click();
    await expect(page.getByText("stops working at once")).toBeVisible({ visible: isSecond });
    await page.getByRole("button", { name: "Rotate" }).dblclick({ delay: 100 });
    await expect(page.getByText(/^whsec_/)).toBeVisible();
    await page.mouse.click(2, 2);
    await press(page, "Done");
  }
  expect(await api.list("/audit", { action: "endpoints.rotateSecret" })).toHaveLength(2);
});

test("a mapping's draft survives a link, a preset and another admin's save", async ({ page, api }) => {
  const [first, second] = await api.list("/mapping-presets");
  await api.post("/sources", {
    slug: "shop",
    provider: "configurable",
    settings: { mapping: first.mapping },
    mode: "test",
    secret: "whsec_c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0",
  });
  await page.goto("/sources/shop/mapping");
  const preset = page.getByLabel("Start from a preset");
  await preset.selectOption(second.name);
  const questions = [];
  page.on("dialog", (question) => question.dismiss().then(() => questions.push(question.message())));
  await preset.selectOption(first.name);
  await page.getByRole("link", { name: "Wallets" }).click();
  await expect.poll(() => questions).toHaveLength(2);
  await expect(page.getByText("Not saved")).toBeVisible();

  await api.put("/sources/shop/mapping", { mapping: { ...first.mapping, title: "Theirs" }, reason: "Trial" });
  await expect(page.getByRole("row", { name: /title "Theirs"/ })).toBeVisible();
  await press(page, "Go on with mine");
  await press(page, "Save…");
  await page.getByLabel("Reason").fill("Mine is right");
  await expect(page.getByRole("dialog").getByRole("status", { name: "Loading" })).toBeHidden();
  await submit(page);
  await expect(page.getByText("Version 3 is in use")).toBeVisible();
});

test("a selection keeps its size and takes the keys, and Back closes a side panel", async ({ page, api }) => {
  await api.post("/sources", { slug: "shop", provider: "paymentic", mode: "test", secret: "secret" });
  while ((await api.list("/notifications")).length <= 50) await api.post("/sources/shop/samples", {});
  const total = (await api.list("/notifications")).length;
  await page.goto("/inbox");
  await page.getByRole("row").nth(1).getByRole("link").first().click();
  await expect(page).toHaveURL(/open=/);
  await page.goBack();
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.getByLabel("Select row 1", { exact: true }).check();
  await press(page, "Select all matching");
  await page.getByLabel("Select row 2", { exact: true }).uncheck();
  await page.keyboard.press("r");
  await expect(page.getByRole("button", { name: `Replay ${total - 1}` })).toBeVisible();

  const [{ groupId }] = await api.list("/exceptions");
  await page.goto(`/exceptions/groups/${groupId}`);
  await page.getByLabel("Select row 1", { exact: true }).check();
  await page.keyboard.press("c");
  await expect(page.getByRole("dialog", { name: "Close the exception" })).toBeVisible();
});

test.describe("in a Polish browser", () => {
  test.use({ locale: "pl-PL" });

  test("amounts, dates and names are read and shown the Polish way", async ({ page, api }) => {
    const { path } = await addWallet(api);
    await page.goto(path);
    await page.getByLabel("Usage in USD").fill("2 000,5");
    await expect(page.getByText("Read as 2000,50")).toBeVisible();
    await press(page, "Debit");
    await expect(page.getByText("10 499,50 USD").first()).toBeVisible();
    const month = new Intl.DateTimeFormat("pl-PL", { month: "short" }).format(new Date());
    await expect(page.getByRole("table", { name: "Statement" })).toContainText(month);

    await page.goto("/sources/new");
    await page.getByLabel("Name", { exact: true }).fill("Płatności Łódź");
    await expect(page.locator("[name=slug]")).toHaveValue("platnosci-lodz");
  });
});
