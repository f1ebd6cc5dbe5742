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
  async function save(reason, version, previewed) {
    await page.getByRole("button", { name: "Save…" }).click();
    await expect(page.getByRole("dialog")).toContainText(previewed);
    await page.getByRole("dialog").getByLabel("Reason").fill(reason);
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
    await expect(tryIt.getByRole("table", { name: "Ledger entries" })).toContainText("129.50 EUR");
    await expectAccessible(page);
    expect(await balances()).toEqual([]);
    await save("Describe Tollgate", 2, "It changes nothing");
  });

  await test.step("real notifications are booked, and an unknown word is mended", async () => {
    expect([await send(sample), await send(sample), await send(tollgate("n-2", "A-1002", "swept", 1000))]).toEqual([
      200, 200, 200,
    ]);
    await expect.poll(balances).toEqual(["129.50"]);
    await field("Sample").selectOption({ label: "exception · charge.changed · n-2" });
    await expect(tryIt).toContainText("It would become an exception");
    await field("Paid").fill("cleared, swept");
    await expect(tryIt.getByRole("table", { name: "Ledger entries" })).toContainText("10.00 EUR");
    await save("Swept means paid", 3, "Newly booked: 1");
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
    await save("Go by the order", 4, "Booked under other ids: 2");
    expect(await balances()).toEqual(["139.50"]);
  });

  await page.goto("/payments?source=tollgate&status=paid");
  await expect(page.getByRole("row", { name: /A-1001/ })).toContainText("129.50");
});

test("a second person's approval of a mended mapping mends the books", async ({ page, product, api, person }) => {
  test.slow();
  const approver = await person("finance", "Fran Vale");
  const mappingWith = (types, unit, delivery) => ({
    verify: { method: "token", header: "x-token" },
    delivery: { type: "topic", ...delivery },
    rules: [
      {
        kind: "payment",
        types,
        paymentId: "id",
        amount: "cents",
        unit,
        currency: "=EUR",
        status: "state",
        statuses: { open: "pending", cleared: "paid" },
      },
    ],
  });
  const mapping = mappingWith(["charge.paid", "charge.created", "charge.setled"], "major", { id: ["id"] });
  const source = { slug: "tollgate", name: "Tollgate", provider: "configurable", mode: "live", secret: SECRET };
  await api.post("/sources", { ...source, settings: { mapping } });
  const events = [
    { id: "c1", cents: 12550 },
    { id: "c2", cents: 90, topic: "charge.created" },
    { id: "c3", cents: 999, live: false },
    { id: "c4", cents: 5000, state: "open" },
    { id: "c4", cents: 5000 },
    { id: "c5", cents: 700, topic: "charge.settled" },
  ];
  for (const [index, event] of events.entries()) {
    const body = JSON.stringify({
      notice: `n-${index + 1}`,
      topic: "charge.paid",
      state: "cleared",
      live: true,
      ...event,
    });
    await fetch(`${product.url}/api/hooks/tollgate`, { method: "POST", headers: { "x-token": SECRET }, body });
  }
  const received = async () => (await api.get("/sources/tollgate/balances")).data[0]?.received;
  const inbox = async (query = "") => (await api.get(`/notifications${query}`)).data;
  await expect.poll(async () => (await inbox("?state=ignored")).length).toBe(1);
  expect(await received()).toBe("13639.00");

  await page.goto("/sources/tollgate/mapping");
  await page.getByRole("button", { name: "Import" }).click();
  const delivery = { id: ["notice"], testWhen: { path: "live", is: ["false"] } };
  const buffer = Buffer.from(JSON.stringify(mappingWith(["charge.paid", "charge.settled"], "minor", delivery)));
  await page
    .getByLabel("File", { exact: true })
    .setInputFiles({ name: "m.json", mimeType: "application/json", buffer });
  await page.getByRole("button", { name: "Load into the editor" }).click();
  await page.getByRole("button", { name: "Save…" }).click();
  const dialog = page.getByRole("dialog");
  const listed = (name) => dialog.getByRole("region", { name, exact: true }).getByRole("listitem");
  await expect(listed("Taken back")).toHaveText([/90.00 EUR \(paid\) → ignored/, /999.00 EUR \(paid\) → ignored/]);
  await expect(listed("Rebooked").first()).toContainText("→ c1: payment 125.50 EUR");
  await expect(listed("Newly booked")).toHaveText([/ignored → c5: payment 7.00 EUR/]);
  await expect(listed("No longer taken for repeats")).toHaveText([/c4: payment 50.00 EUR \(paid\)/]);
  await expectAccessible(page);
  await dialog.getByLabel("Reason").fill("Checked against Tollgate's manual");
  await dialog.getByRole("button", { name: "Send for approval" }).click();
  await expect(page.getByText(/waits for approval/)).toBeVisible();
  expect(await received()).toBe("13639.00");

  await approver.page.goto("/sources/tollgate/mapping");
  await approver.page.getByRole("link", { name: "Open the proposal" }).first().click();
  await expect(approver.page.getByText("major → minor")).toBeVisible();
  await approver.page.getByRole("button", { name: "Approve" }).click();
  await approver.page
    .getByRole("dialog")
    .getByRole("button", { name: /^Approve/ })
    .click();
  await expect.poll(received).toBe("182.50");
  expect((await api.get("/exception-counts")).open).toBe(0);
  await expect(page.getByText("Not in use")).toBeHidden();

  const stored = await inbox();
  const open = (externalId) => page.goto(`/inbox/${stored.find((one) => one.externalId === externalId).id}`);
  await open("n-1");
  await expect(page.getByText("Rebooked as a payment of 125.50 EUR")).toBeVisible();
  await open("n-2");
  await expect(page.getByText("What it had booked was taken back.")).toBeVisible();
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
