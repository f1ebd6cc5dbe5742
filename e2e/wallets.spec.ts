import { expect, expectAccessible, test } from "./support/test";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

test("the last crossing is found and its key copied", async ({ page, api, person }) => {
  const settings = { reference: "acme", currency: "USD", mode: "test", topUp: { target: "100" } };
  const { id } = await api.post("/wallets", settings);
  const post = (kind, amount, idempotencyKey) =>
    api.post(`/wallets/${id}/${kind}`, { amount, reason: "SMS", idempotencyKey });
  const balance = async () => (await api.get(`/wallets/${id}`)).balance;
  await post("credits", "25", "opening");
  await post("debits", "5", "first-crossing");
  await expect.poll(balance).toBe("100.00");
  const { topUpKey } = await post("debits", "80.0075", "last-crossing");
  await expect.poll(balance).toBe("100.0025");
  const debits = Array.from({ length: 300 }, (_, index) => ({ idempotencyKey: `sms-${index}`, amount: "0.0075" }));
  await api.post(`/wallets/${id}/debits/batch`, { debits });

  await page.goto("/wallets");
  await expect(page.getByRole("row", { name: /acme/ })).toContainText("97.7525");
  await expectAccessible(page);
  await page.getByRole("link", { name: /acme/ }).click();
  await expect(page.getByRole("figure")).toContainText("Floor 20.00 USD");
  await page.getByRole("button", { name: "Copy the top-up's key" }).click();
  expect(await clipboard(page)).toBe(topUpKey);
  await page.getByRole("button", { name: "Copy the debit's key" }).click();
  expect(await clipboard(page)).toBe("last-crossing");
  await expectAccessible(page);

  await page.getByRole("combobox", { name: "Entry" }).selectOption("crossings");
  const crossings = page.getByRole("row", { name: /Crossed the floor/ });
  await expect(crossings).toHaveCount(2);
  await crossings.last().getByRole("button", { name: /^Copy/ }).click();
  expect(await clipboard(page)).toBe("first-crossing");

  await crossings.first().getByRole("link", { name: "Debit" }).click();
  const panel = page.getByRole("dialog", { name: "Top-up" });
  await expect(panel).toContainText("A debit of 80.0075 USD left 19.9925 USD available");
  await expect(panel.getByRole("list", { name: "Timeline" })).toContainText(
    /Pending.*Called the processor.*Verify OK.*Settled/,
  );
  await panel.getByRole("button", { name: `Copy ${topUpKey}` }).click();
  expect(await clipboard(page)).toBe(topUpKey);
  await expectAccessible(page);

  await page.goto(`/wallets/${id}?from=2020-01-01T00:00:00.000Z`);
  await expect(page.getByRole("table", { name: "Totals of the range" })).toContainText(
    /Debit302.87\.2575.*Balance at the end97\.7525/,
  );

  const viewer = await person("viewer");
  await viewer.page.goto(`/wallets/${id}`);
  await expect(viewer.page.getByRole("table", { name: "Statement" })).toBeVisible();
  await expect(viewer.page.getByRole("button", { name: /Grant|Settings|Debit/ })).toHaveCount(0);
});

test.describe(() => {
  test.use({ settings: { QUITTANCE_WORKER: "off" } });

  test("a wallet is offered only the sources that can charge it", async ({ page, api, product }) => {
    const addSource = (slug, provider, access) =>
      api.post("/sources", { slug, name: slug, provider, mode: "live", secret: "whsec_secret", api: access });
    const baseUrl = product.url;
    await addSource("charges", "stripe", { baseUrl, key: "sk_live_key" });
    await addSource("no-key", "stripe", undefined);
    await addSource("only-records", "paymentic", { baseUrl, key: "key", pointId: "5a3c90de" });

    await page.goto("/wallets");
    await page.getByRole("button", { name: "New wallet" }).first().click();
    await page.getByRole("dialog").getByLabel("Mode").selectOption("live");
    await page.getByLabel("Top up automatically").check();
    await expect(page.getByLabel("Charged through").getByRole("option")).toHaveText(["Choose a source", "charges"]);
  });

  test("a newcomer tries a timeout and a decline, then imports customers", async ({ page, product }) => {
    const work = () =>
      fetch(`${product.url}/api/process`, { method: "POST", headers: { authorization: `Bearer ${product.key}` } });
    const button = (name) => page.getByRole("button", { name, exact: true });
    const dialog = page.getByRole("dialog");
    async function simulate(outcome) {
      const saved = page.waitForResponse(/wallets\/update/);
      await page.getByLabel("The next simulated charge").selectOption(outcome);
      await saved;
    }

    await page.goto("/wallets");
    await button("Try a test wallet").click();
    await simulate("times_out");
    await button("Debit").click();
    const open = page.getByRole("status").filter({ hasText: "A top-up of 85.00 USD is open" });
    await open.getByRole("button", { name: "Check now" }).click();
    await expect(open).toContainText("answer is not known yet");
    await expectAccessible(page);
    await open.getByRole("button", { name: "Check now" }).click();
    await expect(open).toContainText("Verify OK");
    await work();
    await expect(open).toBeHidden();

    await simulate("declines");
    await page.getByLabel("Usage in USD").fill("90");
    await button("Debit").click();
    await button("Check now").click();
    await expect(page.getByText("Top-ups are paused", { exact: true })).toBeVisible();
    await expect(page.getByRole("link", { name: "Open the exception" })).toBeVisible();

    await test.step("grant a credit, add a charge, set a limit", async () => {
      await button("Grant a credit").click();
      await dialog.getByLabel("Amount in USD").fill("50");
      await dialog.getByLabel("Reason").fill("Goodwill");
      await button("Preview").click();
      await button("Grant").click();
      await page.getByRole("tab", { name: "Recurring charges" }).click();
      await button("Add a charge").click();
      await dialog.getByLabel("For", { exact: true }).fill("+15555550100");
      await dialog.getByLabel("USD a month").fill("1.15");
      await button("Add").click();
      await expect(page.getByRole("figure")).toContainText("58.85 USD");
      await page.getByRole("main").getByRole("button", { name: "Settings" }).click();
      await dialog.getByLabel("Spending limit").fill("500");
      await expectAccessible(page);
      await button("Save").click();
      await expect(page.getByText("The limit is 500.00 USD")).toBeVisible();
    });

    await test.step("import, create and stop", async () => {
      await page.goto("/wallets");
      await button("Import").click();
      const buffer = Buffer.from("Reference;Currency;Balance\nglobex;eur;1.234,50\n");
      await dialog
        .getByLabel("CSV or Excel file")
        .setInputFiles({ name: "customers.csv", mimeType: "text/csv", buffer });
      await dialog.getByLabel("Reason").fill("Moving in");
      await button("Preview").click();
      await expect(dialog).toContainText("Import 1 live wallet");
      await dialog.getByRole("button", { name: "Import" }).click();
      await expect(dialog).toBeHidden();
      await expect(page.getByRole("row", { name: /globex/ })).toContainText("1,234.50");
      expect(JSON.stringify(await product.api.list("/approvals"))).toContain("customers.csv");

      await button("Stop all top-ups").click();
      await dialog.getByLabel("Reason").fill("An incident");
      await button("Stop").click();
      await expect(button("Lift the stop")).toBeVisible();

      await button("New wallet").click();
      await dialog.getByLabel("Reference").fill("initech");
      await dialog.getByLabel("Top up automatically").check();
      await dialog.getByLabel("Target").fill("10");
      await button("Create wallet").click();
      await expect(dialog.getByLabel("Target")).toHaveAccessibleDescription(/more than the floor/);
      await dialog.getByLabel("Target").fill("200");
      await button("Create wallet").click();
      await expect(page.getByRole("heading", { name: "initech" })).toBeVisible();
    });
  });
});
