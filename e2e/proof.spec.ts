import { expect, expectAccessible, test } from "./support/test";

test("the books are verified from the page and the command line, and a failure names its record", async ({
  page,
  api,
  product,
}) => {
  await api.post("/invoices", { reference: "FV/1", amount: "10.00", currency: "PLN", mode: "live" });
  await page.goto("/proof");
  await expect(page.getByText("The books have not been verified yet")).toBeVisible();
  await page.getByRole("button", { name: "Verify now" }).click();
  await expect(page.getByText("Nothing is lost and nothing is doubled")).toBeVisible();
  expect((await product.command(["verify"])).code).toBe(0);

  await product.sql`update invoices set paid = 4`;
  expect(await product.command(["verify"])).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("Invoice FV/1: It shows 4"),
  });
  await expect(page.getByText("The books failed verification").first()).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("table", { name: "Earlier runs" }).getByRole("link").first().click();
  await expect(page.getByText("Nothing is lost and nothing is doubled")).toBeVisible();
  await page.getByRole("link", { name: "Show the latest" }).click();
  await page.getByRole("link", { name: "Invoice FV/1" }).click();
  await expect(page).toHaveURL(/\/invoices\//);
});
