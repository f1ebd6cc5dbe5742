import { existsSync, readFileSync } from "node:fs";
import { addMonths } from "@/lib/kernel/calendar/months";
import { paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { parseCsv, unzip } from "@/testing/downloads";
import { addShop } from "./support/payments";
import { expect, expectAccessible, test } from "./support/test";

const MONTH = addMonths(new Date().toISOString().slice(0, 7), -1);

const paidAt = (id, amount, at, fields = {}) => paymenticTransaction(id, "PAID", amount, fields, { at: new Date(at) });

async function download(page, link) {
  const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return readFileSync(await file.path());
}

async function shopWithAPayment(product) {
  const shop = await addShop(product);
  await product.ctx.client`update sources set created_at = ${`${MONTH}-01T00:00:00Z`}`;
  await shop.pay(
    paidAt("EARLY", "120.00", `${MONTH}-15T12:00:00Z`, { commission: "1.50", externalReferenceId: "Order 7" }),
  );
  await shop.expectReceived("120.00");
  return shop;
}

test("a controller ties out a month, closes it and downloads the pack", async ({ page, product }) => {
  const shop = await shopWithAPayment(product);
  await page.goto("/month-end");
  await page
    .getByRole("row", { name: /To close/ })
    .getByRole("link")
    .click();
  await expect(page.getByRole("region", { name: "What blocks the close" })).toContainText("days never reconciled");

  const dialog = page.getByRole("dialog");
  await page.getByRole("button", { name: "Record a payout" }).click();
  await dialog.getByLabel("Source").selectOption("shop");
  for (const [label, value] of Object.entries({
    Amount: "100",
    Currency: "PLN",
    Reference: "BANK-1",
    Reason: "On the bank statement",
  }))
    await dialog.getByLabel(label, { exact: true }).fill(value);
  await dialog.getByRole("button", { name: "Preview" }).click();
  await dialog.getByRole("button", { name: "Record", exact: true }).click();
  const balance = page.getByRole("article", { name: "shop, PLN" });
  await expect(balance).toContainText(/Payments120\.00.*Fees1\.50.*Payouts100\.00.*Closing18\.50/);

  await balance.getByRole("button", { name: "State the figure" }).click();
  await dialog.getByLabel("Balance in PLN").fill("18.50");
  await dialog.getByLabel("Evidence", { exact: true }).fill("Statement 12");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(balance).toContainText("Agrees");
  await expect(dialog).toHaveCount(0);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Close the month" }).click();
  await expect(dialog).toContainText("The journal for your general ledger is not ready");
  await dialog.getByLabel(/Waive: .* never reconciled/).check();
  await dialog.getByLabel("Why").fill("The provider sends no statement");
  await dialog.getByLabel("Your full name").fill("A Controller");
  await dialog.getByRole("button", { name: "Sign off and lock" }).click();
  await expect(page.getByText("Signed off by A Controller")).toBeVisible();

  const pack = unzip(await download(page, page.getByRole("link", { name: "Download the pack" })));
  expect(pack["sign-off.txt"]).toContain("The provider sends no statement");
  expect(pack["reports/provider-balances.csv"]).toContain("Control total: Closing 18.50 PLN");

  await shop.pay(paidAt("LATE", "9.99", `${MONTH}-28T12:00:00Z`));
  await shop.expectReceived("129.99");
  await page.reload();
  await expect(balance).toContainText(/Payments120\.00.*Closing18\.50/);
  await page.getByRole("tab", { name: "Late arrivals" }).click();
  await expect(page.getByRole("table", { name: "Arrived after the close" })).toContainText("9.99");

  await page.goto("/month-end/exceptions");
  await expect(page.getByRole("figure", { name: "Time to close" })).toContainText("People closed none");
  await expectAccessible(page);
});

test("a figure of the trial balance leads to the bytes behind it, and its list exports", async ({ page, product }) => {
  await shopWithAPayment(product);
  await page.goto("/ledger/accounts");
  await page.getByRole("button", { name: "Set accounts" }).click();
  await page.getByRole("dialog").getByLabel("Code of Fees", { exact: true }).fill("6100");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("link", { name: "Trial balance" }).click();
  await expect(page.getByRole("row", { name: /Fees/ })).toContainText(/6100.*1\.50/);
  await expectAccessible(page);

  await page.getByRole("link", { name: "Fees" }).click();
  await expect(page.getByRole("row", { name: /Order 7/ })).toHaveCount(1);
  await expect(page.getByRole("table", { name: "Totals" })).toContainText(/1 entry.*1\.50 PLN debit/);
  const { totals } = parseCsv(await download(page, page.getByRole("link", { name: "Export" })));
  expect(totals).toEqual(["Credit provider_balance 1.50 PLN", "Debit fees 1.50 PLN", "1 row"]);
  await page.getByRole("link", { name: "Fee", exact: true }).click();
  await expect(page.getByRole("dialog", { name: "Ledger entry" })).toContainText(/"commission":\s*"1.50"/);
  await expectAccessible(page);

  await page.goto(`/ledger?asOf=${MONTH}-14`);
  await expect(page.getByText("Nothing was booked by this day")).toBeVisible();
});

test("the export command writes a list or a pack, and leaves no file when it fails", async ({ product }, testInfo) => {
  await shopWithAPayment(product);
  const listed = await product.command(["export", "payments", "source=shop", "status=paid"]);
  expect([listed.code, parseCsv(listed.stdout).totals]).toEqual([
    0,
    expect.arrayContaining(["Received 120.00 PLN", "1 row"]),
  ]);
  expect((await product.command(["export", "paymnts"])).code).toBe(2);
  expect((await product.command(["export", "payments", "sorce=shop"])).code).toBe(2);

  const file = testInfo.outputPath("pack.zip");
  const exportPack = () => product.command(["export", "pack", `month=${MONTH}`, "--out", file, "--json"]);
  expect([(await exportPack()).code, existsSync(file)]).toEqual([1, false]);
  await product.api.post(`/months/${MONTH}/close`, {
    signedAs: "A Controller",
    waive: (await product.api.get(`/months/${MONTH}`)).blockers.map(({ id }) => id),
    note: "None",
  });
  expect(JSON.parse((await exportPack()).stdout).bytes).toBe(readFileSync(file).length);
  expect(unzip(readFileSync(file))["sign-off.txt"]).toContain("A Controller");
});
