import { text } from "node:stream/consumers";
import Stripe from "stripe";
import { serveOnLoopback } from "@/tools/scratch/loopback";
import { QUITTANCE } from "./support/processes";
import { expect, expectAccessible, test as base } from "./support/test";

const SECRET = "whsec_0123456789abcdef0123456789abcdef";

const test = base.extend({
  /** A handler that knows only Stripe. */
  async shop({ api }, provide) {
    await api.post("/sources", { slug: "shop", name: "Shop", provider: "stripe", mode: "test", secret: SECRET });
    const shop = { types: [], gates: new Set() };
    const server = await serveOnLoopback(async (request, response) => {
      try {
        const event = Stripe.webhooks.constructEvent(await text(request), request.headers["stripe-signature"], SECRET);
        shop.types.push(event.type);
        shop.gates.add(request.headers["x-gate"]);
        response.writeHead(200, { "content-type": "application/json" }).end('{"received":true}');
      } catch (error) {
        response.writeHead(400).end(error.message);
      }
    });
    await provide(Object.assign(shop, { url: `${server.url}/webhook` }));
    server.close();
  },
});

const DAY = { from: "2026-12-01", to: "2026-12-02" };

async function bookFromStatement(api, id) {
  const form = new FormData();
  for (const [name, value] of Object.entries({ source: "shop", ...DAY })) form.set(name, value);
  form.set("file", new Blob([`id,amount,currency,status,date\n${id},10.00,USD,paid,${DAY.from}T12:00:00Z`]), "day.csv");
  const { id: runId } = await api.post("/reconciliations", form);
  await expect.poll(async () => (await api.get(`/reconciliations/${runId}`)).status).toBe("done");
  for (const gap of await api.list(`/reconciliations/${runId}/gaps`))
    if (gap.status === "open") await api.post(`/gaps/${gap.id}/apply`, { reason: "It is in the statement" });
  await expect.poll(() => api.list("/payments", { q: id })).toHaveLength(1);
}

test("a Stripe handler is added, tested and sent the past, and a payment says when it was not told", async ({
  page,
  api,
  shop,
}) => {
  await api.post("/sources/shop/samples", { scenario: "paid", reference: "order-1" });
  await bookFromStatement(api, "pi_lost");
  await page.goto("/endpoints");
  await page.getByRole("button", { name: "Add an endpoint" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("URL", { exact: true }).fill(shop.url);
  await dialog.getByLabel("Name", { exact: true }).fill("Old handler");
  await dialog.getByLabel("Mode").selectOption("test");
  await dialog.getByLabel("Format").selectOption("provider");
  await dialog.getByLabel("Source", { exact: true }).selectOption("shop");
  await dialog.getByLabel("Headers").fill("Stripe-Signature: mine");
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  await expect(dialog).toContainText("carries the provider's signature");
  await dialog.getByLabel("Headers").fill("X-Gate: open sesame");
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  await dialog.getByRole("button", { name: "Send a test" }).click();
  await expect(dialog.getByRole("status")).toContainText("Acknowledged");
  await page.keyboard.press("Escape");

  await page.getByRole("link", { name: "Old handler" }).click();
  await page.getByRole("button", { name: "Edit" }).click();
  await dialog.getByLabel("Most requests a second").fill("50");
  await dialog.getByLabel("Event types").fill("payment_intent.*, charge.refunded");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("50 a second")).toBeVisible();
  await page.getByRole("button", { name: "Backfill" }).click();
  await dialog.getByLabel("Since").fill("2020-01-01T00:00");
  await expect(dialog.getByRole("status")).toContainText("1 message will be sent. More may follow for 1 payment");
  await dialog.getByLabel("Reason").fill("The handler was down");
  await dialog.getByRole("button", { name: "Backfill" }).click();
  await expect.poll(() => shop.types).toEqual(["quittance.test", "payment_intent.succeeded"]);
  expect([...shop.gates]).toEqual(["open sesame"]);

  await expect(page.getByText("No notification came for the status paid")).toBeVisible({ timeout: 20_000 });
  await expectAccessible(page);
  await page.getByRole("link", { name: "pi_lost" }).click();
  await expect(page.getByText("Old handler was not told").first()).toBeVisible();
  await page.goto(`/messages/${(await api.list("/messages"))[0].id}`);
  await expect(page.getByRole("link", { name: "Received from the provider" })).toBeVisible();
});

test("listen forwards a scenario to a port, and leaves nothing behind", async ({ product, api, shop }) => {
  const args = ["listen", "shop", "--format", "provider", "--forward-to", shop.url.replace("http://", "")];
  const listening = product.run([...QUITTANCE, ...args], {
    QUITTANCE_URL: product.url,
    QUITTANCE_API_KEY: product.key,
  });
  await listening.printed("Stop with Ctrl-C");
  expect((await product.command(["send", "shop", "late-failure"])).stdout).toContain("3 signed notifications");
  await listening.printed("payment_intent.payment_failed  200");
  expect(shop.types).toEqual(["charge.succeeded", "payment_intent.succeeded", "payment_intent.payment_failed"]);
  await listening.stop();
  expect((await listening.exited).code).toBe(0);
  expect(await api.list("/endpoints")).toEqual([]);

  for (const [wrong, code, words] of [
    [["send", "shop", "earthquake"], 2, "Allowed choices"],
    [["listen", "shop", "--forward-to", "ftp://x"], 2, "such as 4242/webhook"],
    [["listen", "nowhere", "--forward-to", "4242"], 1, "no such source"],
  ])
    expect(await product.command(wrong)).toMatchObject({ code, stderr: expect.stringContaining(words) });
});
