import { newTransactionId, paymenticPaid, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { expect, expectAccessible, test } from "./support/test";

const SECRET = "the-signing-key-of-the-shop";

async function send(product, notification, secret = SECRET) {
  return (await fetch(`${product.url}/api/hooks/shop`, { method: "POST", ...notification(secret) })).status;
}

const addShop = (api) => api.post("/sources", { slug: "shop", provider: "paymentic", mode: "live", secret: SECRET });

test("a source is added, and a record is found, investigated and replayed", async ({ page, product, api, person }) => {
  const sam = await person("support", "Sam Reed");

  await test.step("add a source and wait for its first notification", async () => {
    await page.goto("/sources");
    await page.getByRole("link", { name: "Add a source" }).click();
    await page.getByRole("radio", { name: "Paymentic" }).check();
    await page.getByRole("radio", { name: /^Live/ }).check();
    await page.getByLabel("Name", { exact: true }).fill("Shop");
    await expect(page.getByText(`${product.url}/api/hooks/shop`)).toBeVisible();
    await page.getByLabel("Signing secret").fill(SECRET);
    await expectAccessible(page);
    await page.getByRole("button", { name: "Add source" }).click();
    await expect(page.getByText("Waiting for the first notification")).toBeVisible();
    await expectAccessible(page);
  });

  const wanted = paymenticTransaction(newTransactionId(), "PAID", "1234.50", { externalReferenceId: "order-4711" });
  for (const notification of [wanted, wanted, paymenticPaid("10.00")])
    expect(await send(product, notification)).toBe(200);
  await expect(page.getByRole("table", { name: "Balances" })).toContainText("1,244.50 PLN");
  await expectAccessible(page);

  await test.step("find it by keyboard", async () => {
    await page.keyboard.type("gi");
    await expect(page.getByRole("row")).toHaveCount(3);
    await expectAccessible(page);
    await page.keyboard.type("/order-4711\n");
    await expect(page).toHaveURL(/q=order-4711/);
    await expect(page.getByRole("row")).toHaveCount(2);
    await page.keyboard.type("j\n");
  });

  const panel = page.getByRole("dialog", { name: /transaction/i });
  await expect(panel.getByText("Booked a payment of 1,234.50 PLN")).toBeVisible();
  await expect(panel.getByRole("list", { name: "Timeline" })).toContainText("Received again");
  await expect(panel.getByRole("group", { name: "Body" })).toContainText("order-4711");
  await expect(panel.getByRole("group", { name: "Headers" })).toContainText("signature: ••••");
  await expectAccessible(page);

  await test.step("replay it", async () => {
    await page.keyboard.press("r");
    const dialog = page.getByRole("dialog", { name: "Replay this notification" });
    await expect(dialog.getByText("Already processed, nothing will move.")).toBeVisible();
    await page.keyboard.type("Customer asked, ticket 88");
    await dialog.getByLabel("Owner").selectOption(sam.id);
    await expectAccessible(page);
    await dialog.getByRole("button", { name: "Replay" }).click();
    await expect(dialog.getByText("the replay moved nothing more")).toBeVisible();
    await dialog.getByRole("button", { name: "Done" }).click();
    await expect(panel.getByRole("list", { name: "Timeline" })).toContainText(
      "“Customer asked, ticket 88” Owner: Sam Reed.",
    );
    expect((await api.get("/sources/shop/balances")).data[0].received).toBe("1244.50");
  });

  await panel.getByRole("region", { name: "Details" }).locator("a[href^='/payments/']").click();
  await expect(page.getByRole("heading", { name: "1,234.50 PLN" })).toBeVisible();
  await expect(page.getByRole("table", { name: "Notifications" })).toContainText("2 receipts");
  await expect(page.getByRole("table", { name: "Ledger entries" })).toContainText("Unallocated payments");
  await page.getByRole("button", { name: "Theme" }).click();
  await page.getByRole("menuitem", { name: "Dark" }).click();
  await page.reload();
  await expect(page.getByRole("table", { name: "Ledger entries" })).toBeVisible();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(20, 21, 25)");
  await expectAccessible(page);
});

test("a newcomer with no provider account sees payments booked, on a phone", async ({ page, api }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto("/sources/new");
  await page.getByRole("button", { name: "Make up a secret" }).click();
  await page.getByRole("button", { name: "Add source" }).click();
  await page.getByRole("button", { name: "Send sample traffic" }).click();
  await expect(page.getByRole("table", { name: "Latest notifications" })).toContainText("Applied");

  await page.getByRole("tab", { name: "Settings" }).click();
  await page.getByLabel("Tolerance in seconds").fill("600");
  await page.keyboard.press("Enter");
  await expect.poll(async () => (await api.get("/sources/stripe-test")).settings.toleranceSeconds).toBe(600);

  await page.getByRole("button", { name: "Open the navigation" }).click();
  await page.getByRole("link", { name: "Payments" }).click();
  await expect(page.getByRole("table", { name: "Payments" })).toContainText("Paid");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await expectAccessible(page);
});

test("a new source is asked how it captures, and a setting can be emptied again", async ({ page, api }) => {
  const settings = async () => (await api.get("/sources/adyen-test")).settings;
  await page.goto("/sources/new");
  await page.getByRole("radio", { name: "Adyen" }).check();
  await page.getByLabel("Capture", { exact: true }).selectOption("manual");
  await page.getByRole("button", { name: "Make up a secret" }).click();
  await page.getByRole("button", { name: "Add source" }).click();
  await page.getByRole("tab", { name: "Settings" }).click();
  for (const merchantAccount of ["Shop", undefined]) {
    await page.getByLabel("Merchant account").fill(merchantAccount ?? "");
    await page.getByRole("region", { name: "General" }).getByRole("button", { name: "Save" }).click();
    await expect.poll(settings).toEqual({ capture: "manual", merchantAccount });
  }
});

test("a long list pages as it scrolls, draws only what is near, holds new rows back, and selects", async ({
  page,
  product,
  api,
}) => {
  await addShop(api);
  for (let batch = 0; batch < 9; batch++)
    await Promise.all(Array.from({ length: 50 }, () => send(product, paymenticPaid("1.00"))));
  await page.goto("/inbox");
  await expect(async () => {
    await page.evaluate(() => window.scrollTo(0, document.body.scrollHeight));
    await expect(page.locator("tr[aria-rowindex='451']")).toBeInViewport({ timeout: 500 });
  }).toPass();
  expect(await page.getByRole("row").count()).toBeLessThan(200);

  await page.evaluate(() => window.scrollTo(0, 0));
  await send(product, paymenticPaid("77.00"));
  const newest = page.locator("tr[aria-rowindex='2']");
  await expect(page.getByRole("button", { name: "1 new" })).toBeVisible();
  await expect(newest).toContainText("1.00 PLN");
  await page.getByRole("button", { name: "1 new" }).click();
  await expect(newest).toContainText("77.00 PLN");

  await test.step("select some, then all that match", async () => {
    await page.keyboard.type("jx");
    await page.getByRole("checkbox", { name: "Select row 3", exact: true }).click({ modifiers: ["Shift"] });
    await expectAccessible(page);
    await page.keyboard.press("r");
    await expect(page.getByRole("button", { name: "Replay 3" })).toBeVisible();
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "Select all matching" }).click();
    await page.getByRole("button", { name: "Replay" }).click();
    await expect(page.getByRole("button", { name: "Replay 451" })).toBeVisible();
    await page.keyboard.press("Escape");
    await expect(page.getByRole("dialog")).toBeHidden();
    await page.keyboard.press("Escape");
    await expect(page.getByText("All matching selected")).toBeHidden();
    expect(await page.evaluate(() => window.scrollY)).toBe(0);
  });

  await test.step("drag a range in which nothing arrived", async () => {
    const chart = await page.getByRole("figure").boundingBox();
    await page.mouse.move(chart.x + 50, chart.y + 60);
    await page.mouse.down();
    await page.mouse.move(chart.x + 300, chart.y + 60, { steps: 3 });
    await page.mouse.up();
    await expect(page).toHaveURL(/from=.*to=/);
    await page.getByRole("button", { name: "Clear filters" }).click();
    await expect(newest).toBeVisible();
  });

  await test.step("turn single keys off", async () => {
    await page.keyboard.press("?");
    await page.getByRole("switch", { name: "Single-key shortcuts" }).uncheck();
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    await expect(page.getByRole("dialog")).toBeHidden();
    await page.keyboard.press("/");
    await expect(page.getByRole("searchbox")).not.toBeFocused();
  });
});

test("a secret is rotated with an overlap; a viewer sees no body and no replay", async ({
  page,
  product,
  api,
  person,
}) => {
  await addShop(api);
  expect(await send(product, paymenticPaid("1.005"))).toBe(200);
  await page.goto("/sources/shop?tab=connection");
  await page.getByRole("button", { name: "Rotate" }).click();
  await page.getByLabel("New secret").fill("the-next-signing-key");
  await page.keyboard.press("Enter");
  await expect(page.getByText("The previous secret is accepted too")).toBeVisible();
  expect(await send(product, paymenticPaid("1.005"))).toBe(200);
  await page.getByRole("button", { name: "End the overlap" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "End the overlap" }).click();
  await expect(page.getByText("The previous secret is accepted too")).toBeHidden();
  expect(await send(product, paymenticPaid("1.00"))).toBe(401);

  await page.getByRole("button", { name: "Add a key" }).click();
  await page.getByRole("textbox", { name: "API key" }).fill("two words");
  await page.getByLabel("Point id").fill("shop-1");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("textbox", { name: "API key" })).toHaveAccessibleDescription(/no spaces/);

  const viewer = await person("viewer");
  const [{ id }] = (await api.get("/notifications")).data;
  await viewer.page.goto(`/inbox/${id}`);
  await expect(viewer.page.getByText("Nothing was booked: it needs a person.")).toBeVisible();
  await expect(viewer.page.getByText("viewers do not see them")).toBeVisible();
  await expect(viewer.page.getByRole("button", { name: "Replay" })).toBeHidden();
  await expectAccessible(viewer.page);
});
