import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { serveOnLoopback } from "@/tools/scratch/loopback";
import { expect, expectAccessible, test as base } from "./support/test";

const SECRET = "whsec_the_signing_secret_of_the_shop";

const test = base.extend({
  async receiver({}, provide) {
    const server = await serveOnLoopback((_, response) =>
      response.writeHead(200, { "content-type": "text/plain" }).end("OK"),
    );
    await provide(server);
    await server.close();
  },
});

test("four customers are each answered within one search and one page", async ({ page, product, api, receiver }) => {
  for (const [slug, provider] of [
    ["cards", "stripe"],
    ["shop", "paymentic"],
  ])
    await api.post("/sources", { slug, provider, mode: "live", secret: SECRET });
  async function send(slug, ...notifications) {
    for (const notification of notifications)
      expect(
        (await fetch(`${product.url}/api/hooks/${slug}`, { method: "POST", ...notification(SECRET) })).status,
      ).toBe(200);
  }
  const minutesAgo = (minutes) => ({ at: new Date(Date.now() - minutes * 60_000) });
  function order(reference, name, amount, minutes) {
    const payment = stripePayment(amount, "pln", {
      metadata: { reference, plan: "team" },
      createdAt: minutesAgo(minutes).at,
    });
    const billing_details = { name, email: `${name.split(" ")[0].toLowerCase()}@example.com` };
    return { ...payment, charge: (fields?) => payment.charge({ billing_details, ...fields }) };
  }
  async function find(text) {
    await page.goto("/payments");
    await expect(page.getByRole("table", { name: "Payments" })).toBeVisible();
    await page.keyboard.press("Control+k");
    await page.keyboard.type(text);
  }
  const open = (name) => page.getByRole("option", { name }).first().click();
  const story = page.getByRole("region", { name: "What happened" });

  await send("shop", paymenticPaid("59.00", { externalReferenceId: "ZAM-7001", commission: "0.89" }));
  await expect.poll(async () => (await api.get("/payments")).data).toHaveLength(1);
  await api.post("/endpoints", { name: "Web shop", url: receiver.url, mode: "live" });
  const [first, second] = [order("ZAM-7002", "Piotr Nowak", 19_900, 50), order("ZAM-7002", "Piotr Nowak", 19_900, 48)];
  const [refunded, declined] = [order("ZAM-7003", "Maria Wójcik", 12_900, 90), order("ZAM-7004", "Olga Lis", 8000, 20)];
  const card = { payment_method_details: { type: "card", card: { brand: "mastercard", last4: "9995" } } };
  const failure = {
    status: "failed",
    failure_message: "Your card has insufficient funds.",
    failure_code: "card_declined",
  };
  await send(
    "cards",
    stripeEvent("charge.succeeded", first.charge(), minutesAgo(50)),
    stripeEvent("charge.succeeded", second.charge(), minutesAgo(48)),
    stripeEvent("charge.succeeded", refunded.charge(), minutesAgo(90)),
    stripeEvent("refund.created", refunded.refund("a", 12_900, "pending", { created: Math.floor(Date.now() / 1000) })),
    stripeEvent("charge.failed", declined.charge({ ...card, ...failure }), minutesAgo(20)),
  );
  await expect.poll(async () => (await api.get("/payments")).data).toHaveLength(5);

  await test.step("I paid and got nothing", async () => {
    await find("#7001");
    await open(/ZAM-7001.*Never passed on/);
    await expect(story).toContainText("Web shop was never told that it was paid.");
    await expectAccessible(page);
    await story.getByRole("button", { name: "Send it" }).click();
    await page.getByRole("dialog").getByLabel("Reason").fill("Ticket 12");
    await page.getByRole("dialog").getByRole("button", { name: "Send it" }).click();
    await expect(story).toContainText("Arrived and booked. Your app has been told.");
    await story.getByRole("button", { name: /^Evidence: Booked/ }).click();
    await expect(story.getByRole("table", { name: "Ledger entries" })).toContainText("59.00");
    await expect(story).toContainText("Received and verified");
    await expectAccessible(page);
  });

  await test.step("I was charged twice", async () => {
    await find("nowak");
    await expect(page.getByRole("option", { name: /^Customer Piotr Nowak/ })).toBeVisible();
    await open(/ZAM-7002/);
    await expect(story).toContainText("The same amount was paid again for this order.");
    await page.getByRole("link", { name: "All their payments" }).click();
    await expect(page.getByRole("table", { name: "Payments" }).getByRole("link", { name: "ZAM-7002" })).toHaveCount(2);
    await expectAccessible(page);
  });

  await test.step("where is my refund", async () => {
    await find("wojcik");
    await open(/ZAM-7003.*Refund pending/);
    await expect(story).toContainText("Refund of 129.00 PLN sent, still pending.");
    await expect(page.getByRole("region", { name: "Money" })).not.toContainText("Refunded");
  });

  await test.step("why was I declined", async () => {
    await find("9995");
    await open(/ZAM-7004/);
    await expect(story).toContainText(
      "Tried by Mastercard card ending 9995 and declined: Your card has insufficient funds",
    );
  });
});
