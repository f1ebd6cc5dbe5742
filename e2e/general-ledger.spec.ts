import { readFileSync } from "node:fs";
import { addMonths, periodOf } from "@/lib/kernel/calendar/months";
import { paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { readJournalFile, totalsOf } from "@/testing/journal-readers";
import { addShop } from "./support/payments";
import { expect, expectAccessible, test } from "./support/test";

const { month: MONTH, firstDay, lastDay } = periodOf(addMonths(new Date().toISOString().slice(0, 7), -1), "UTC");

test("finance goes from a month that was closed unprepared to a file for each ledger", async ({
  page: admin,
  product,
  person,
}) => {
  const shop = await addShop(product);
  const at = new Date(`${MONTH}-15T12:00:00Z`);
  await shop.pay(paymenticTransaction("PAID", "PAID", "120.00", { commission: "2.00" }, { at }));
  await shop.expectReceived("120.00");
  const { page } = await person("finance", "Controller");
  const dialog = page.getByRole("dialog");
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  async function submit(name) {
    await dialog.getByRole("button", { name, exact: true }).click();
    await expect(dialog).toBeHidden();
  }
  async function download(format) {
    await page.getByLabel("Format").selectOption(format);
    const link = page.getByRole("link", { name: "Download the journal" });
    await expect(link).toHaveAttribute("href", new RegExp(`format=${format}`));
    const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
    return totalsOf(readJournalFile(format, file.suggestedFilename(), readFileSync(await file.path())));
  }

  await page.goto(`/month-end/${MONTH}`);
  await press("Close the month");
  await expect(dialog).toContainText("no home currency");
  for (const waiver of await dialog.getByRole("checkbox").all()) await waiver.check();
  await dialog.getByLabel(/^(Why|Note)$/).fill("The provider has no statement yet.");
  await dialog.getByLabel("Your full name").fill("The controller");
  await submit("Sign off and lock");
  await page.getByRole("tab", { name: "General ledger" }).click();

  await admin.goto("/settings");
  await admin.getByLabel("Name").fill("Shop");
  await admin.getByLabel("Home currency").fill("eur");
  await admin.getByRole("button", { name: "Save" }).click();

  await expect(page.getByText("There is no rate for PLN on")).toBeVisible();
  await expectAccessible(page);
  await press("Type a rate");
  await dialog.getByLabel("Costs").fill("0,25");
  await dialog.getByLabel("Day", { exact: true }).fill(firstDay);
  await dialog.getByLabel("Until").fill(lastDay);
  await submit("Save");

  await press("Set accounts");
  for (const [account, code] of Object.entries({
    "Provider balance": "1360",
    "Unallocated payments": "8400",
    Fees: "4970",
  })) {
    await dialog.getByLabel(`Code of ${account}`, { exact: true }).fill(code);
    await dialog.getByLabel(`Name of ${account}`, { exact: true }).fill(`Our ${account}`);
  }
  await expectAccessible(page);
  await submit("Save");
  expect(await download("xero")).toEqual({ 1360: 2950n, 8400: -3000n, 4970: 50n });
  expect(await download("datev")).toEqual({ 1360: 2950n, 8400: -3000n, 4970: 50n });
  expect(await download("quickbooks")).toMatchObject({ "Our Fees": 50n });
  await expect(page.getByRole("table", { name: "Downloads" }).getByRole("row")).toHaveCount(4);

  await page.goto("/ledger/accounts");
  await press("Narrow an account");
  await dialog.getByLabel("Account", { exact: true }).selectOption("fees");
  await dialog.getByLabel("Source").selectOption("shop");
  await dialog.getByLabel("Code", { exact: true }).fill("4971");
  await submit("Save");
  await page.getByRole("link", { name: "Exchange rates" }).click();
  await press("Upload rates");
  const buffer = Buffer.from(`date,currency,rate\n${lastDay},USD,0.85\n`);
  await dialog.getByLabel("File").setInputFiles({ name: "rates.csv", mimeType: "text/csv", buffer });
  await submit("Upload");
  await page.getByPlaceholder("Currency, such as USD").fill("usd");
  await expect(page.getByText("1 USD = 0.85 EUR")).toBeVisible();
  await page.getByRole("link", { name: "Journal set-up" }).click();
  await page.getByLabel("Adviser number").fill("29098");
  await press("Save");
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await expectAccessible(page);

  await page.goto(`/month-end/${MONTH}?tab=general_ledger`);
  await expect(page.getByText("have changed since this journal was fixed")).toBeVisible();
  await press("Reissue");
  await dialog.getByLabel("Reason").fill("The shop's fees have their own account.");
  await submit("Reissue");
  await page.getByRole("combobox", { name: "Edition" }).selectOption("corrects 1");
  await expect(page.getByRole("heading", { name: /^Correction/ })).toBeVisible();
  expect(await download("plain")).toEqual({ 4970: -50n, 4971: 50n });
  await expectAccessible(page);
});
