import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { addShop } from "./support/payments";
import { expect, expectAccessible, test } from "./support/test";

async function confirm(page, name: string) {
  await page.getByRole("button", { name, exact: true }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Reason").fill("Agreed with finance");
  await dialog.getByRole("button", { name, exact: true }).click();
  await expect(dialog).toBeHidden();
}

test("an app's orders are compared and the list discarded; then the source is archived and brought back", async ({
  product,
  page,
}) => {
  const shop = await addShop(product);
  for (const order of ["1001", "1002", "1003"])
    await shop.pay(paymenticTransaction(`T${order}`, "PAID", "10.00", { externalReferenceId: order }));
  await shop.expectReceived("30.00");

  await page.goto("/reconciliations");
  await page.getByRole("link", { name: "Shadow comparisons" }).click();
  await page.getByRole("link", { name: "Compare orders" }).click();
  const buffer = Buffer.from("Nr;Total;Currency\n1001;10,00;PLN\n1002;12,50;PLN\n1004;7,00;PLN\n");
  await page.getByLabel("Fulfilled orders").setInputFiles({ name: "orders.csv", mimeType: "text/csv", buffer });
  await page.getByRole("button", { name: "Upload and compare" }).click();
  await expect(page.getByText("Line 1 has: Nr, Total, Currency").first()).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("Reference column").fill("Nr");
  await page.getByRole("button", { name: "Upload and compare" }).click();

  await expect(page.getByText("3 open gaps")).toBeVisible();
  await expect(page.getByRole("row", { name: /1002.*Amount differs.*12\.50.*10\.00/ })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("link", { name: "1003" }).click();
  await expect(page.getByText("1003 was paid 10.00 PLN, and the app does not list it").first()).toBeVisible();
  await page.goBack();
  await confirm(page, "Discard");
  await expect(page.getByText("No open gaps")).toBeVisible();

  await page.goto("/sources/shop?tab=settings");
  await confirm(page, "Archive");
  await expect(page.getByText("Its books are kept. Whatever")).toBeVisible();
  await page.goto("/sources");
  await expect(page.getByText("No source is in use.")).toBeVisible();
  await page.getByRole("table", { name: "Archived sources" }).getByRole("link").click();
  await confirm(page, "Unarchive");
  expect(await product.api.list("/sources")).toMatchObject([{ slug: "shop" }]);
});

test("a backup that was scheduled in Settings is listed there, and restores", async ({ product, page }) => {
  const shop = await addShop(product);
  await shop.pay();
  await shop.expectReceived("10.00");
  await page.goto("/settings/backups");
  await page.getByLabel("Hours between backups").fill("24");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("row", { name: /Done.*quittance-.*\.dump.*Schedule/ })).toBeVisible({ timeout: 30_000 });
  await expectAccessible(page);

  const [{ file }] = await product.api.list("/backups");
  const folder = mkdtempSync(path.join(tmpdir(), "quittance-"));
  const there = { DATABASE_URL: "", QUITTANCE_DATA_DIR: path.join(folder, "restored") };
  try {
    expect(await product.command(["restore", file], there)).toMatchObject({ code: 0 });
    expect(await product.command(["verify"], there)).toMatchObject({ code: 0 });
  } finally {
    rmSync(folder, { recursive: true });
  }
});
