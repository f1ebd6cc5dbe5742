// Each provider that has a fake is connected through the pages, loses its notifications, and has them recovered.
import { DAY_MS, later } from "@/lib/kernel/durations";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { tellStories } from "@/lib/oversight/samples/stories";
import { PROVIDERS } from "@/lib/providers/registry";
import { ACCOUNTS } from "@/tools/fake-providers/accounts";
import { serveOnLoopback } from "@/tools/scratch/loopback";
import { expect, expectAccessible, test } from "./support/test";

/** `heard` is how many of the lost payment's notifications still come. PayU can be asked only for an order that is known. */
const JOURNEYS = [
  { provider: "paypal", heard: 0 },
  { provider: "payu", heard: 1 },
  { provider: "przelewy24", heard: 0, previews: "1 payment must still be confirmed" },
  { provider: "mollie", heard: 0 },
];

for (const { provider, heard, previews } of JOURNEYS) {
  const { title, guide, api: apiOf, settings } = PROVIDERS[provider];

  test(`${title} is connected, loses a notification, and has it recovered`, async ({ page, product, api }) => {
    const secret = newSecret(provider);
    const account = ACCOUNTS[provider]({ secret, now: () => new Date() });
    const server = await serveOnLoopback(account.listener);
    const { fields, requiredBecause } = apiOf(settings.parse({}));
    const field = (label) => page.getByLabel(label, { exact: true });
    const yesterday = later(new Date(), -DAY_MS);
    const [told, lost] = tellStories({
      provider,
      seed: 1,
      count: 2,
      endings: ["paid"],
      currency: "EUR",
      from: yesterday,
      to: yesterday,
    });
    account.objects.push(...[told, lost].flatMap((story) => story.records().objects));
    async function send(notifications) {
      for (const notification of notifications) {
        const { headers, body } = (account.readdress?.(notification, server.url) ?? notification)(secret);
        expect((await fetch(`${product.url}/api/hooks/shop`, { method: "POST", headers, body })).status).toBe(200);
      }
    }
    const received = async () => Number((await api.get("/sources/shop/balances")).data[0]?.received ?? 0).toFixed(2);
    const both = (Number(told.received) + Number(lost.received)).toFixed(2);

    try {
      await test.step("the form asks for its credentials by its own names, and tests them", async () => {
        await page.goto("/sources/new");
        await page.getByRole("radio", { name: title, exact: true }).check();
        await page.getByRole("radio", { name: /^Live/ }).check();
        await field("Name").fill("Shop");
        await field(guide.secretLabel ?? "Signing secret").fill(secret);
        if (!requiredBecause) await page.getByRole("button", { name: "Enter them now" }).click();
        for (const [name, value] of Object.entries(account.credentials)) await field(fields[name].label).fill(value);
        await field("API address").fill(server.url);
        await page.getByRole("button", { name: "Add source" }).click();
        await expect(page.getByText(`${title} accepts the credentials`)).toBeVisible();
        await expect(page.getByText(guide.limits[0])).toBeVisible();
        await expectAccessible(page);
      });

      if (account.settings) await api.patch("/sources/shop", { settings: account.settings });
      await send([...told.notifications, ...lost.notifications.slice(0, heard)]);
      await expect.poll(received).toBe(told.received);

      await test.step("a pull finds the payment, and it is applied", async () => {
        const [first, last] = [yesterday, new Date()].map((time) => time.toISOString().slice(0, 10));
        await page.goto(`/reconciliations/new?source=shop&first=${first}&last=${last}`);
        await page.getByRole("button", { name: "Pull and reconcile" }).click();
        await expect(page.getByRole("link", { name: lost.externalId })).toBeVisible();
        await page.getByRole("button", { name: /^Apply all/ }).click();
        const dialog = page.getByRole("dialog");
        await expect(dialog).toContainText(previews ?? lost.received);
        await dialog.getByLabel("Reason", { exact: true }).fill("Its notification never came.");
        await dialog.getByRole("button", { name: "Apply", exact: true }).click();
        await expect(page.getByText("Every gap is closed")).toBeVisible();
      });

      await expect.poll(received).toBe(both);
      await send(lost.notifications);
      await expect.poll(async () => (await api.get("/notifications?state=queued")).data).toEqual([]);
      expect(await received()).toBe(both);
    } finally {
      server.close();
    }
  });
}
