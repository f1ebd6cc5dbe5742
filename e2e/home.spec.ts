import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { raise } from "@/testing/alerts";
import { expect, expectAccessible, test } from "./support/test";

test("Home says what is stuck and whose it is, and the search finds a payment by keyboard", async ({
  page,
  api,
  product,
  person,
  request,
}) => {
  const secret = "a-secret-for-this-test";
  await api.post("/sources", { slug: "shop", provider: "paymentic", mode: "live", secret });
  for (const reference of ["ORDER-1", "ORDER-12"]) {
    const { headers, body } = paymenticPaid("1234.50", { externalReferenceId: reference })(secret);
    await expect(await request.post("/api/hooks/shop", { headers, data: body })).toBeOK();
  }
  await expect.poll(async () => (await api.get("/payments")).data.length).toBe(2);
  await page.goto("/");
  await expect(page.getByRole("heading", { name: "No money is stuck" })).toBeVisible();
  await expect(page.getByRole("table", { name: "Money in these days" })).toContainText("2,469.00");
  await page.getByRole("combobox", { name: "Range" }).selectOption("7");
  await expect(page).toHaveURL(/firstDay=/);
  await page.getByRole("link", { name: "100% succeeded" }).click();
  await expect(page.getByRole("main").getByRole("row", { name: /ORDER-1/ })).toHaveCount(2);
  await page.getByRole("navigation", { name: "Related lists" }).getByRole("link", { name: "Refunds" }).click();
  await expect(page.getByRole("navigation", { name: "Main" }).locator("[aria-current]")).toHaveText("Payments");
  await page.goto("/");

  const sam = await person("support", "Sam Reed");
  await raise(product.ctx, { ownerId: sam.id, amount: 40_000_000n, currency: "EUR", severity: "urgent" });
  await page.reload();
  await expect(page.getByRole("heading", { name: "40.00 EUR at risk" })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("link", { name: "1 urgent with Sam Reed" }).click();
  await expect(page.getByRole("tabpanel", { name: "Urgent" })).toContainText("It has no amount");

  await page.keyboard.press("Control+k");
  await expect(page.getByRole("dialog").getByRole("combobox")).toBeFocused();
  await page.keyboard.type("order-1");
  const options = page.getByRole("dialog").getByRole("option");
  await expect(options).toContainText([/ORDER-1Paid.*Arrived and booked/, /ORDER-12/, /Search for/]);
  await expectAccessible(page);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  const [second] = (await api.get("/payments?q=ORDER-12")).data;
  await expect(page).toHaveURL(`/payments/${second.id}`);

  // Enter straight after a paste, before any result has come.
  await page.goto("/settings");
  await page.getByRole("button", { name: /^Search/ }).click();
  await page.getByRole("dialog").getByRole("combobox").fill(second.externalId);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`/payments/${second.id}`);

  await page.goto("/search?q=1+234,50");
  await expect(page.getByRole("list", { name: "Results" }).getByRole("link")).toHaveCount(2);
  await expectAccessible(page);
});
