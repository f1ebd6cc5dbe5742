import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { addShop } from "./support/payments";
import { expect, expectAccessible, test } from "./support/test";

test("a stand-in gets the exception that is opened on a payment, and the trends open their lists", async ({
  page,
  product,
  api,
  person,
}) => {
  test.slow();
  const shop = await addShop({ url: product.url, api });
  await shop.pay(paymenticPaid("59.00", { externalReferenceId: "ZAM-1" }));
  const [away] = [await person("support", "Ada Reed"), await person("support", "Ben Holt")];
  const main = page.getByRole("main");

  await test.step("time away and the digest", async () => {
    await away.page.goto("/settings/work");
    await away.page.getByRole("button", { name: "Plan time away" }).click();
    const dialog = away.page.getByRole("dialog");
    await dialog.getByLabel("Last day").fill(new Date(Date.now() + 3 * 86_400_000).toISOString().slice(0, 10));
    await dialog.getByLabel("Stand-in").selectOption({ label: "Ben Holt" });
    await dialog.getByRole("button", { name: "Save" }).click();
    await expect(away.page.getByRole("button", { name: "I am back" })).toBeVisible();
    await away.page.getByRole("button", { name: "Send it to me" }).click();
    await expect(away.page.getByText(`It goes to ${away.email} on Mondays`)).toBeVisible();
    await expectAccessible(away.page);
    await page.goto("/settings/people");
    await expect(page.getByRole("row", { name: /Ada Reed/ })).toContainText("Ben Holt stands in.");
  });

  await test.step("a figure opens its list", async () => {
    await page.goto("/");
    await expect(main.getByRole("link", { name: /100% succeeded/ })).toBeVisible();
    await expectAccessible(page);
    await main.getByRole("link", { name: /From booking to your app/ }).click();
    await expect(page.getByLabel("Mode")).toHaveValue("live");
    await page.goBack();
    await main.getByRole("link", { name: /100% succeeded/ }).click();
    await main.getByRole("row", { name: /ZAM-1/ }).getByRole("link").first().click();
  });

  await test.step("a note and an exception", async () => {
    const story = page.getByRole("region", { name: "What happened" });
    await page.getByLabel("A note for colleagues").fill("The parcel came <b>damaged</b>.");
    await page.getByRole("button", { name: "Add the note" }).click();
    await expect(story).toContainText("The parcel came <b>damaged</b>.");
    await page.getByRole("button", { name: "Open an exception" }).click();
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("What is wrong").fill("Refund it.");
    await dialog.getByLabel("Owner").selectOption(away.id);
    await dialog.getByRole("button", { name: "Open it" }).click();
    await expect(story).toContainText("It is with Ben Holt.");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Remove this note" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Remove", exact: true }).click();
    await expect(main).not.toContainText("damaged");
  });
});
