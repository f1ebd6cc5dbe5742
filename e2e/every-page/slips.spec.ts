// What a slip of the hand, a lost answer or someone else's change must not cost.
import type { Page } from "@playwright/test";
import { expect, test } from "../support/test";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

test("Escape or a second Enter does not throw away a secret that is not copied yet", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-write"]);
  await page.goto("/settings/keys");
  await press(page, "New key");
  await page.getByLabel("Name", { exact: true }).fill("Shop");
  await page.route("**/rpc/keys/create", async (route) => {
    await expect(page.getByRole("button", { name: "Make the key" })).toHaveAttribute("aria-busy", "true");
    await page.keyboard.press("Escape");
    await route.continue();
  });
  await page.keyboard.press("Enter");
  const copy = page.getByRole("button", { name: "Copy the key" });
  await expect(copy).toBeFocused();
  await page.keyboard.press("Escape");
  await page.keyboard.press("Enter");
  await expect(copy).toHaveAttribute("title", "Copied");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("a proposal whose answer was lost is not made twice", async ({ page, api }) => {
  const { id } = await api.post("/wallets", { reference: "acme", currency: "USD", mode: "test" });
  await page.goto(`/wallets/${id}`);
  await press(page, "Grant a credit");
  await page.getByLabel("Amount in USD").fill("5");
  await page.getByLabel("Reason").fill("Goodwill");
  await press(page, "Preview");
  await expect(page.getByRole("button", { name: "Grant", exact: true })).toBeVisible();
  await page.route("**/rpc/wallets/credit", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await press(page, "Grant");
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveText("Quittance cannot be reached.");
  await press(page, "Grant");
  await expect(page.getByText("Done, and marked as unreviewed")).toBeVisible();
  expect(await api.get(`/wallets/${id}`)).toMatchObject({ balance: "5.00" });
});

test("a chosen owner stays chosen when somebody joins", async ({ page, api, person }) => {
  const owner = await person("support");
  await api.post("/sources", { slug: "shop", provider: "paymentic", mode: "test", secret: "secret" });
  await page.goto("/sources/shop?tab=settings");
  const picker = page.getByLabel("Owner in support");
  await picker.selectOption(owner.id);
  await person("finance");
  await expect(picker.getByRole("option")).toHaveCount(3);
  await expect(picker).toHaveValue(owner.id);
});
