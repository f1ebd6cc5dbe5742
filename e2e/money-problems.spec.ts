import { readFile } from "node:fs/promises";
import { DAY_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { addShop } from "./support/payments";
import { expect, expectAccessible, test } from "./support/test";

const SECRET = "whsec_money_problems";

test("each money problem is found in its list, and ends when the money is put right", async ({
  product,
  api,
  person,
}) => {
  test.slow();
  const { page } = await person("admin", "Ada Reed");
  const shop = await addShop({ url: product.url, api });
  await api.post("/sources", { slug: "cards", provider: "stripe", mode: "live", secret: SECRET });
  const say = (type: string, object: object) =>
    fetch(`${product.url}/api/hooks/cards`, { method: "POST", ...stripeEvent(type, object)(SECRET) });
  async function paid(reference: string, amount: number) {
    const payment = stripePayment(amount, "pln", { metadata: { reference } });
    await say("payment_intent.succeeded", payment.intent());
    return payment;
  }
  async function openException(kind: string) {
    const find = async () => (await api.list("/exceptions", { kind, status: "open" }))[0]?.id;
    await expect.poll(find).toBeDefined();
    await page.goto(`/exceptions/${await find()}`);
  }
  const secondsIn = (days: number) => Math.floor((Date.now() + days * DAY_MS) / 1000);
  const main = page.getByRole("main");

  const [disputed, refunded, slow] = [
    await paid("ZAM-1", 250000),
    await paid("ZAM-2", 12900),
    await paid("ZAM-3", 900),
  ];
  const details = { reason: "product_not_received", evidence_details: { due_by: secondsIn(2) } };
  await say("charge.dispute.created", disputed.dispute("needs_response", 1, 0, details));
  await say("refund.failed", refunded.refund("a", 12900, "failed", { failure_reason: "expired_or_canceled_card" }));
  await say("refund.created", slow.refund("a", 400, "pending", { created: secondsIn(-11) }));
  await say("radar.early_fraud_warning.created", slow.fraudWarning());
  await paid("ZAM-4", 19900);
  await shop.pay(paymenticPaid("199.00", { externalReferenceId: "ZAM-4" }));

  await page.goto("/payments");
  await main.getByRole("link", { name: "Disputes" }).click();
  await expect(page.getByRole("table", { name: "Disputes" }).locator("tbody tr")).toHaveText([
    /ZAM-1.*2,500\.00.*Needs response.*Product not received/,
  ]);
  await expectAccessible(page);
  await openException("dispute");
  await expect(main).toContainText("The provider needs an answer by");
  await say("charge.dispute.updated", disputed.dispute("under_review", 1, 0, details));
  await expect(main).toContainText("The dispute was answered.");

  await openException("refund_failed");
  await expect(main).toContainText("expired or canceled card");
  const traced = { destination_details: { type: "card", card: { reference: "74240101234567890123001" } } };
  await say("refund.created", refunded.refund("b", 12900, "succeeded", traced));
  await expect(main).toContainText("The customer has their money.");
  await openException("refund_overdue");
  await expect(main).toContainText("pending for more than 10 days");
  await openException("fraud_warning");
  await expect(main).toContainText("made with stolen card");

  await page.goto("/refunds");
  const rows = page.getByRole("table", { name: "Refunds" }).locator("tbody tr");
  await expect(rows).toHaveText([/Succeeded.*74240101234567890123001/, /Failed.*Expired or canceled card/, /Pending/]);
  await expectAccessible(page);
  await page.getByLabel("Status").selectOption("failed");
  await expect(rows).toHaveCount(1);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export").click()]);
  expect((await readFile(await download.path(), "utf8")).match(/ZAM-\d/g)).toEqual(["ZAM-2"]);
  await rows.getByRole("link").first().click();
  await expect(page).toHaveURL(/\/payments\/./);

  await openException("paid_twice");
  await expect(main).toContainText("ZAM-4 was paid twice within a day");
  await expect(page.getByRole("link", { name: "Open the first payment", exact: true })).toBeVisible();
  const exceptionUrl = page.url();
  await page.goto("/sources/shop?tab=settings");
  await page.getByLabel("References repeat by design").check();
  await page.locator("form", { hasText: "References repeat" }).getByRole("button", { name: /Save/ }).click();
  await expect.poll(async () => (await api.get("/sources/shop")).referencesRepeat).toBe(true);
  await page.goto(exceptionUrl);
  await expect(main).toContainText("This exception is closed");
});
