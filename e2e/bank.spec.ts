// A person who is new in finance takes in the bank's files, and places what could not be placed for them.
import { mt940 } from "@/tools/fake-providers/bank-files";
import { approveWhatWaitsOn, button, fillIn, MONTH, submit } from "./support/finance";
import { expect, expectAccessible, test } from "./support/test";

const file = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
const ACCOUNT = "PL61109010140000071219812874";

const INVOICES = `Invoice number;Customer;Issue date;Due date;Amount;Currency
FV/101;Nowak Meble;${MONTH}-01;${MONTH}-14;1 200,00;PLN
FV/102;Piekarnia Żuraw;${MONTH}-01;;300,00;PLN
FV/103;Lis Transport;${MONTH}-02;;450,00;PLN
FV/104;Lis Transport;${MONTH}-02;;50,00;PLN
FV/105;Kowal Studio;${MONTH}-02;;80,00;PLN`;

const STATEMENT = mt940({
  account: ACCOUNT,
  currency: "PLN",
  firstDay: `${MONTH}-10`,
  lastDay: `${MONTH}-14`,
  opening: 100000,
  entries: [
    { day: `${MONTH}-10`, cents: 120000, name: "NOWAK MEBLE SP. Z O.O.", text: "Zaplata za fv 101" },
    { day: `${MONTH}-10`, cents: -41000, name: "ZUS", text: "Skladka" },
    { day: `${MONTH}-11`, cents: 42, text: "Odsetki 1" },
    { day: `${MONTH}-12`, cents: 57, text: "Odsetki 2" },
    { day: `${MONTH}-13`, cents: 50000, name: "ADAM LIS", text: "za transport" },
    { day: `${MONTH}-14`, cents: 30000, name: "PIEKARNIA ZURAW", text: "FV/120" },
  ],
});

async function upload(page, name, content) {
  await page.goto("/bank/statements");
  const dialog = await fillIn(page, "Upload a statement");
  await dialog.getByLabel("File", { exact: true }).setInputFiles(file(name, content));
  await submit(dialog, "Upload");
  await expect(page.getByRole("heading", { name, level: 1 })).toBeVisible();
  return new URL(page.url()).pathname;
}

test("invoices are imported, a statement is approved, and the rest is matched, split and set aside by keyboard", async ({
  person,
}) => {
  test.slow();
  const [{ page: fay, api }, { page: gus }] = [
    await person("finance", "Fay Lund"),
    await person("finance", "Gus Hale"),
  ];
  const paid = async () =>
    (await api.list("/invoices")).map((invoice) => `${invoice.reference} ${invoice.paid}`).sort();
  const dialog = fay.getByRole("dialog");
  const heading = (name) => fay.getByRole("heading", { level: 1, name });

  await fay.goto("/invoices");
  await fillIn(fay, "Import");
  await dialog.getByLabel("CSV or Excel file").setInputFiles(file("invoices.csv", INVOICES));
  await button(dialog, "Preview").click();
  await expect(dialog).toContainText("5 new invoices");
  await submit(dialog, "Import");
  await fay.getByRole("link", { name: "Ageing" }).click();
  await expect(fay.getByRole("row", { name: /^Lis Transport/ })).toContainText("500.00");

  const statement = await upload(fay, "december.sta", STATEMENT);
  await expect(fay.getByText("4 lines need a person")).toBeVisible();
  await expectAccessible(fay);
  expect(await paid()).toContain("FV/101 0.00");
  await approveWhatWaitsOn(gus, statement);
  await expect.poll(paid).toContain("FV/101 1200.00");

  await fay.goto("/bank/lines");
  await expect(fay.getByText("4 lines are unmatched")).toBeVisible();
  await expectAccessible(fay);
  await fay.keyboard.press("n");
  await expect(heading(/PIEKARNIA/)).toBeVisible();
  await expect(fay.getByRole("listitem").filter({ hasText: "FV/102" })).toContainText("nearly the number");
  await expectAccessible(fay);
  const suggested = new URL(fay.url()).pathname;
  await fay.keyboard.press("1");
  await expect(dialog.getByLabel("Reason")).toBeFocused();
  await fay.keyboard.press("Enter");

  await expect(heading(/ADAM LIS/)).toBeVisible();
  const split = new URL(fay.url()).pathname;
  await fay.keyboard.press("m");
  for (const reference of ["FV/103", "FV/104"]) {
    await expect(dialog.getByRole("searchbox")).toBeFocused();
    await fay.keyboard.type(reference);
    await expect(dialog.getByRole("button", { name: /^Invoice/ })).toHaveText([new RegExp(reference)]);
    await fay.keyboard.press("Enter");
  }
  await expect(dialog).toContainText("All of the line is placed");
  await fay.keyboard.press("Control+Enter");

  await expect(heading(/0\.57/)).toBeVisible();
  await fay.keyboard.press("a");
  await expect(dialog.getByLabel("Reason")).toBeFocused();
  await fay.keyboard.type("Interest");
  await dialog.getByLabel(/lines like it/).check();
  await expect(dialog.getByLabel("Its text holds")).toHaveValue("Odsetki");
  await submit(dialog, "Set aside");
  await expect.poll(async () => (await api.list("/bank-lines", { state: "aside" })).length).toBe(3);

  for (const line of [suggested, split]) await approveWhatWaitsOn(gus, line);
  await expect.poll(paid).toEqual(["FV/101 1200.00", "FV/102 300.00", "FV/103 450.00", "FV/104 50.00", "FV/105 0.00"]);
  await fay.goto(split);
  await expect(fay.getByRole("region", { name: "Decision" })).toContainText("In effect");

  // A table names its account only in its title, and leaves out the 15th to the 19th.
  const table = `Rachunek;${ACCOUNT}\n\nData;Nadawca;Tytuł;Kwota;Saldo\n${MONTH}-20;Kowal Studio;FV/105;80,00;3 000,00\n`;
  const mapped = await upload(fay, "historia.csv", table);
  await expect(fay.getByRole("table", { name: "As it will be read" })).toContainText("+80.00");
  await expectAccessible(fay);
  await button(fay, "Read the statement").click();
  await expect(fay.getByRole("link", { name: "Open the proposal" }).first()).toBeVisible();
  await fay.goto("/bank/statements");
  await expect(fay.getByText(/the balance changed by 329\.01 PLN/)).toBeVisible();
  await fay.goto(mapped);
  await submit(await fillIn(fay, "Discard", { Reason: "The wrong days" }), "Discard");
  await expect.poll(() => api.list("/approvals", { status: "pending" })).toEqual([]);
});
