import iconv from "iconv-lite";
import { DAY_MS } from "@/lib/kernel/durations";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { expect, expectAccessible, test } from "./support/test";

const dayFromNow = (days) => new Date(Date.now() + days * DAY_MS).toISOString().slice(0, 10);
const csvFile = (buffer) => ({ name: "file.csv", mimeType: "text/csv", buffer });

test("a mixed statement in a code page is mapped once, and a new type is asked about later", async ({
  product,
  page,
}) => {
  await product.api.post("/sources", {
    slug: "shop",
    name: "Shop",
    provider: "paymentic",
    mode: "live",
    secret: newSecret("paymentic"),
  });
  const day = dayFromNow(-2);
  async function upload(...rows) {
    const header = "Numer transakcji;Transakcja pierwotna;Typ;Data płatności;Kwota netto;Kwota brutto;Waluta";
    await page.goto("/reconciliations/new?source=shop");
    await page.getByLabel("First day").fill(day);
    await page.getByLabel("Last day").fill(day);
    await page
      .getByLabel("Statement")
      .setInputFiles(csvFile(iconv.encode([header, ...rows].join("\r\n"), "windows-1250")));
    await page.getByRole("button", { name: "Upload and reconcile" }).click();
  }
  const rows = [
    `T1;;Wpłata;${day} 10:00;81,30;100,00;PLN`,
    `Z1;T1;Zwrot;${day} 11:00;-16,26;-20,00;PLN`,
    `W1;;Wypłata;${day} 12:00;-50,00;-50,00;PLN`,
  ];

  await upload(...rows);
  await expect(page.getByRole("alert").filter({ hasText: "needs a few answers" })).toContainText("encoding");
  await expectAccessible(page);
  await page.getByLabel("Encoding").selectOption("windows-1250");
  await expect(page.getByLabel("Date", { exact: true })).toHaveValue("Data płatności");
  await expect(page.getByLabel("Amount", { exact: true })).toHaveValue("Kwota brutto");
  for (const [word, meaning] of Object.entries({ Wpłata: "payment", Zwrot: "refund", Wypłata: "payout" }))
    await page.getByLabel(`"${word}" means`).selectOption(meaning);
  await expect(page.getByRole("table", { name: "As it will be read" })).toContainText(/Refund.*T1.*Payout/);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Reconcile", exact: true }).click();
  await expect(page.getByRole("link", { name: "T1" })).toBeVisible();

  await upload(...rows, `A1;;Opłata miesięczna;${day} 13:00;-9,00;-9,00;PLN`);
  await page.getByRole("button", { name: "Say what they mean" }).click();
  const question = page.getByLabel('"Opłata miesięczna" means');
  await question.selectOption("fee");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Reconcile", exact: true }).click();
  await expect(question).toBeHidden();
  await expect.poll(async () => (await product.api.get("/sources/shop/balances")).data[0]?.fees).toBe("9.00");
});

test("an import's preview lists what it takes and what it leaves", async ({ page }) => {
  await page.goto("/wallets");
  await page.getByRole("button", { name: "Import" }).click();
  const dialog = page.getByRole("dialog");
  const lines = [
    "Customers in March",
    "reference,currency,balance,floor,charge,charge amount,next due,owner",
    `Acme Inc,USD,42.50,30,Phone line,1.15,${dayFromNow(10)},Sales`,
    ...[1, 2, 3, 4, 5].map((number) => `wallet-${number},USD,1.00`),
    "Total,USD,47.50",
  ];
  await dialog.getByLabel("CSV or Excel file").setInputFiles(csvFile(Buffer.from(lines.join("\n"))));
  await dialog.getByLabel("Reason").fill("Moving in");
  await dialog.getByRole("button", { name: "Preview" }).click();
  await expect(dialog.getByRole("table", { name: "Monthly charges" })).toContainText("Phone line");
  await expect(dialog.getByRole("table", { name: "Lines passed over" })).toContainText(/Customers in March.*47\.50/);
  await expect(dialog).toContainText("Not read: column H (owner)");
  await dialog.getByRole("button", { name: "Show 1 more" }).click();
  await expect(dialog.getByRole("table", { name: "Wallets" })).toContainText("wallet-5");
  await expectAccessible(page);
});
