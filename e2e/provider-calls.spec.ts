import { newSecret } from "@/lib/oversight/samples/samplers";
import { paymentNotification, przelewy24Transaction } from "@/lib/providers/przelewy24/samples";
import { przelewy24Account } from "@/tools/fake-providers/przelewy24";
import { serveOnLoopback } from "@/tools/scratch/loopback";
import { expect, expectAccessible, test } from "./support/test";

test("a payment waits for its provider under a wrong API key, and is booked once that is mended", async ({
  page,
  product,
  api,
}) => {
  const [secret, secondSecret] = [newSecret("przelewy24"), newSecret("przelewy24")];
  const account = przelewy24Account({ secret, now: () => new Date() });
  const server = await serveOnLoopback(account.listener);
  const credentials = { ...account.credentials, baseUrl: server.url, key: "mistyped" };
  await api.post("/sources", { slug: "shop", provider: "przelewy24", mode: "live", secret, api: credentials });
  const payment = przelewy24Transaction(15_000);
  account.objects.push(payment);
  async function send(key) {
    const { headers, body } = paymentNotification(payment)(key);
    return (await fetch(`${product.url}/api/hooks/shop`, { method: "POST", headers, body })).status;
  }
  const dialog = page.getByRole("dialog");

  try {
    expect(await send(secret)).toBe(200);
    await page.goto("/sources/shop");
    await expect(page.getByRole("table", { name: "Waiting calls" })).toContainText("answered 401");
    await expectAccessible(page);
    await page.getByRole("link", { name: "A notification" }).click();
    await expect(page.getByText("It waits for the provider's answer")).toBeVisible();
    const notificationUrl = page.url();

    await test.step("the test names the cause, and the right key ends the wait", async () => {
      await page.goto("/sources/shop?tab=connection");
      await page.getByRole("button", { name: "Test the credentials" }).click();
      await expect(page.getByText(/IP address is not entered/)).toBeVisible();
      await page.getByRole("button", { name: "Change" }).click();
      await dialog.getByLabel("API key", { exact: true }).fill(account.credentials.key);
      await dialog.getByRole("button", { name: "Save" }).click();
      await expect(page.getByText("The credentials did not work")).toBeHidden();
    });

    await test.step("a further key is accepted until it is removed", async () => {
      await page.getByRole("button", { name: "Add a further key" }).click();
      await dialog.getByLabel("Name", { exact: true }).fill("Second shop");
      await dialog.getByLabel("CRC key", { exact: true }).fill(secondSecret);
      await dialog.getByRole("button", { name: "Save" }).click();
      await expect(page.getByRole("table", { name: "Further keys" })).toContainText("Second shop");
      await expectAccessible(page);
      expect(await send(secondSecret)).toBe(200);
      await page.getByRole("button", { name: "Remove the key Second shop" }).click();
      await dialog.getByRole("button", { name: "Remove" }).click();
      await expect.poll(() => send(secondSecret)).toBe(401);
    });

    await page.goto(notificationUrl);
    await expect(page.getByText("Booked a payment of 150.00")).toBeVisible();
    await expect(page.getByText("Przelewy24 accepted the verification.")).toBeVisible();
    await expect(page.getByRole("link", { name: /^Download the answer/ })).toBeVisible();
    await expectAccessible(page);
  } finally {
    server.close();
  }
});
