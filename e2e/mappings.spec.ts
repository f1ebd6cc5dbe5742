import { createHmac } from "node:crypto";
import { readFile } from "node:fs/promises";
import { expect, expectAccessible, test } from "./support/test";

const SECRET = "the-key-of-an-invented-provider";

function tollgate(id, order, state, cents) {
  const charge = { uid: `chg-${order}`, state, money: { cents, iso: "eur" }, order };
  const body = JSON.stringify({ notice: id, topic: "charge.changed", charge });
  return { body, headers: { "X-Tollgate-Mac": createHmac("sha512", SECRET).update(body).digest("base64") } };
}

test("an invented provider goes from a pasted sample to a booked payment", async ({ page, product, api }) => {
  const send = async (request) =>
    (await fetch(`${product.url}/api/hooks/tollgate`, { method: "POST", ...request })).status;
  const field = (label) => page.getByLabel(label, { exact: true });
  const tryIt = page.getByRole("region", { name: "Try it" });
  const balances = async () => (await api.get("/sources/tollgate/balances")).data.map(({ received }) => received);
  async function save(reason, version, beforeSaving = async () => {}) {
    await page.getByRole("button", { name: "Save…" }).click();
    await page.getByRole("dialog").getByLabel("Reason").fill(reason);
    await beforeSaving();
    await page.getByRole("button", { name: "Save", exact: true }).click();
    await expect(page.getByText(`Version ${version} is in use`)).toBeVisible();
  }
  const sample = tollgate("n-1", "A-1001", "cleared", 12950);

  await test.step("add the source", async () => {
    await page.goto("/sources/new");
    await page.getByRole("radio", { name: "Any other provider" }).check();
    await page.getByRole("radio", { name: /^Live/ }).check();
    await field("Name").fill("Tollgate");
    await page.getByLabel("Signing secret").fill(SECRET);
    await page.getByRole("button", { name: "Add source" }).click();
    await expect(page).toHaveURL(/\/sources\/tollgate\/mapping$/);
  });

  await test.step("the editor says why the signature fails", async () => {
    await field("Sample headers").fill(`X-Tollgate-Mac: ${sample.headers["X-Tollgate-Mac"]}`);
    await field("Sample body").fill(sample.body);
    await expect(tryIt).toContainText("there is no header:x-signature");
    await field("Signature").fill("header:x-tollgate-mac");
    await expect(tryIt).toContainText("It matches with the algorithm sha512 and the encoding base64.");
    await field("Algorithm").selectOption("sha512");
    await field("Encoding").selectOption("base64");
    await expect(tryIt).toContainText("The sender is verified");
  });

  await test.step("it shows what would be booked", async () => {
    await expect(page.locator('datalist option[value="charge.money.cents"]')).toHaveAttribute("label", "12950");
    await field("Notification id").fill("notice");
    await field("Event type").fill("topic");
    await page.getByRole("button", { name: "Add payment rule" }).click();
    await expect(page.getByText("Payment id is required.")).toBeVisible();
    await expect(page.getByRole("button", { name: "Save…" })).toBeDisabled();
    await field("Event types").fill("charge.changed");
    await field("Payment id").fill("charge.uid");
    await field("Amount").fill("charge.money.cents");
    await field("Unit").selectOption("minor");
    await field("Currency").fill("charge.money.iso");
    await field("Reference").fill("charge.order");
    await field("Status").fill("charge.state");
    await expect(tryIt).toContainText('charge.state must be a word that the mapping gives a meaning, but is "cleared"');
    await field("Paid").fill("cleared");
    await expect(tryIt.getByRole("table", { name: "Transfers" })).toContainText("129.50 EUR");
    await expectAccessible(page);
    expect(await balances()).toEqual([]);
    await save("Describe Tollgate", 2);
  });

  await test.step("real notifications are booked, and an unknown word is mended and replayed", async () => {
    expect([await send(sample), await send(sample), await send(tollgate("n-2", "A-1002", "swept", 1000))]).toEqual([
      200, 200, 200,
    ]);
    await expect.poll(balances).toEqual(["129.50"]);
    await field("Sample").selectOption({ label: "exception · charge.changed · n-2" });
    await expect(tryIt).toContainText("It would become an exception");
    await field("Paid").fill("cleared, swept");
    await expect(tryIt.getByRole("table", { name: "Transfers" })).toContainText("10.00 EUR");
    await save("Swept means paid", 3);
    await page.getByRole("button", { name: "Replay them" }).click();
    await page.getByRole("dialog").getByLabel("Reason").fill("The mapping is mended");
    await page
      .getByRole("dialog")
      .getByRole("button", { name: /^Replay/ })
      .click();
    await expect.poll(balances).toEqual(["139.50"]);
  });

  await test.step("an exported mapping is changed and imported, and its other ids book nothing twice", async () => {
    await page.goto("/sources/tollgate/mapping");
    const downloading = page.waitForEvent("download");
    await page.getByRole("button", { name: "Export" }).click();
    const exported = await readFile(await (await downloading).path(), "utf8");
    expect(exported).not.toContain(SECRET);
    await page.getByRole("button", { name: "Import" }).click();
    const buffer = Buffer.from(exported.replace("charge.uid", "charge.order"));
    await field("File").setInputFiles({ name: "tollgate.json", mimeType: "application/json", buffer });
    await page.getByRole("button", { name: "Load into the editor" }).click();
    await expect(field("Payment id")).toHaveValue("charge.order");
    await save("Go by the order", 4, () => page.getByLabel("Rebook 2 notifications now").check());
    expect(await balances()).toEqual(["139.50"]);
  });

  await page.goto("/payments?source=tollgate&status=paid");
  await expect(page.getByRole("row", { name: /A-1001/ })).toContainText("129.50");
});

test("a preset is chosen like any provider, and takes sample traffic", async ({ page }) => {
  await page.goto("/sources/new");
  await page.getByRole("radio", { name: "Paddle Billing" }).check();
  await expect(page.getByText("adjustment.updated")).toBeVisible();
  await page.getByRole("button", { name: "Make up a secret" }).click();
  await page.getByRole("button", { name: "Add source" }).click();
  await page.getByRole("button", { name: "Send sample traffic" }).click();
  await expect(page.getByRole("table", { name: "Balances" })).toContainText("185.00 EUR");
  await expect(page.getByRole("region", { name: "Details" })).toContainText("Paddle Billing");
  await page.getByRole("link", { name: "Open in the inbox" }).click();
  await page.setViewportSize({ width: 1280, height: 800 });
  await expect(page.getByRole("cell", { name: "Paddle Billing test" }).first()).toBeVisible();
});
