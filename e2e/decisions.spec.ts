// What people decide stays right when later evidence comes. Each test has two people in finance, with a browser each.
import { paymenticPaid, paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import {
  approveWhatWaitsOn,
  button,
  csv,
  fillIn,
  GROUNDS,
  listed,
  paid,
  shopWith100,
  submit,
  upload,
} from "./support/finance";
import { addShop } from "./support/payments";
import { expect, expectAccessible, test } from "./support/test";

/** Fay proposes on a page, and Gus approves from the same one. */
async function twoInFinance(person) {
  const [{ page: fay }, { page: gus }] = [await person("finance", "Fay Lund"), await person("finance", "Gus Hale")];
  async function decide(path, opener, { pick = undefined, ...fields } = {}) {
    await fay.goto(path);
    const dialog = await fillIn(fay, opener, { ...GROUNDS, ...fields });
    if (pick) await dialog.getByRole("radio", { name: pick }).check();
    await submit(dialog, "Preview", "Send for approval");
    await approveWhatWaitsOn(gus, path);
    await fay.goto(path);
  }
  return { fay, decide, decisions: fay.getByRole("region", { name: "Decisions" }) };
}

const bill = async (api, reference, amount = "100.00") =>
  `/invoices/${(await api.post("/invoices", { reference, amount, currency: "PLN", mode: "live" })).id}`;
const atRisk = async (api) => (await api.list("/exceptions", { status: "open" })).map(({ amount }) => amount).sort();

async function providerBalance({ ctx }) {
  const [{ balance }] = await ctx.client`
    select trim_scale(sum(case debit when 'provider_balance' then amount else -amount end)) as balance
    from transfers where 'provider_balance' in (debit, credit)`;
  return balance;
}

test("adjustments of gaps are right by default, and go when the evidence comes", async ({ product, api, person }) => {
  const { fay, decide, decisions } = await twoInFinance(person);
  const shop = await shopWith100(product);
  await shop.pay(paid("C", "70.00"));
  await shop.expectReceived("170.00");
  await upload(api, csv(listed("A", "120.00"), listed("B", "500.00")));
  const gap = Object.fromEntries((await api.list("/gaps")).map(({ externalId, id }) => [externalId, `/gaps/${id}`]));

  await decide(gap.A, "Adjust");
  await decide(gap.C, "Write off");
  await fay.goto(gap.B);
  await expect(fay.getByRole("button", { name: "Adjust" })).toBeVisible();
  await expect(fay.getByRole("button", { name: "Write off" })).toHaveCount(0);
  await decide(gap.B, "Adjust");
  await expect(decisions).toContainText("Raise the provider balance by 500.00 PLN for B");
  await expect(decisions).toContainText("Fay Lund, approved by Gus Hale");
  await expectAccessible(fay);
  expect([await providerBalance(product), await atRisk(api)]).toEqual(["620", []]);

  await shop.pay(paid("B", "500.00"));
  await expect(decisions).toContainText("No effect now");
  await upload(api, csv(listed("A", "125.00"), listed("B", "500.00"), listed("C", "70.00")));
  expect([await providerBalance(product), await atRisk(api)]).toEqual(["690", ["5.00"]]);
});

test("an invoice shows what was kept and written off, and each can be undone", async ({ product, api, person }) => {
  const { fay, decide, decisions } = await twoInFinance(person);
  const shop = await addShop(product);
  const [overpaid, unpaid] = [await bill(api, "FV/1"), await bill(api, "FV/2")];
  await shop.pay(paymenticTransaction("A", "PAID", "150.00", { externalReferenceId: "FV/1" }));
  await shop.expectReceived("150.00");
  const [{ id }] = await api.list("/exceptions", { status: "open" });
  await fay.goto(`/exceptions/${id}`);
  await submit(await fillIn(fay, "Adjust", { ...GROUNDS, "Amount in PLN": "20" }), "Preview", "Send for approval");
  const [{ id: proposalId }] = await api.list("/approvals");
  await api.post(`/approvals/${proposalId}/approve`, {});
  expect(await atRisk(api)).toEqual(["30.00"]);
  await fay.goto(overpaid);
  await shop.pay(paymenticRefund("A", "R", "DONE", "45.00"));
  await expect(decisions).toContainText("Later evidence reduced it to 5.00 PLN");
  await expect(fay.getByText("Of what was overpaid")).toBeVisible();

  await decide(unpaid, "Write off");
  await expect(fay.locator("header").getByText("Written off")).toBeVisible();
  await decide(unpaid, "Reverse");
  await expect(decisions).toContainText("Reversed by Fay Lund");
  await expectAccessible(fay);
  expect(await api.get(unpaid)).toMatchObject({ status: "open", outstanding: "100.00" });
});

test("a payment is split over two invoices, and another is credited to a wallet", async ({ product, api, person }) => {
  const { fay, decide, decisions } = await twoInFinance(person);
  const shop = await addShop(product);
  const invoices = [await bill(api, "FV/1", "70.00"), await bill(api, "FV/2", "30.00")];
  await shop.pay(paymenticPaid("100.00", { externalReferenceId: "FV/1" }));
  await shop.expectReceived("100.00");
  const payment = `/payments/${(await api.list("/payments"))[0].id}`;
  await decide(payment, "Match to an invoice", { pick: "FV/2", Amount: "30" });
  await expect(fay.getByRole("region", { name: "Money" })).toContainText(/30\.00 PLN\s*to invoice\s*FV\/2/);
  await expectAccessible(fay);
  for (const invoice of invoices) expect((await api.get(invoice)).status).toBe("paid");

  const secret = `whsec_${"a".repeat(32)}`;
  await api.post("/sources", { slug: "cards", provider: "stripe", mode: "live", secret });
  const intent = stripePayment(5000, "usd", { metadata: { wallet: "acmee" } }).intent();
  await fetch(`${product.url}/api/hooks/cards`, {
    method: "POST",
    ...stripeEvent("payment_intent.succeeded", intent)(secret),
  });
  await expect.poll(() => atRisk(api)).toEqual(["50.00"]);
  const wallet = `/wallets/${(await api.post("/wallets", { reference: "acme", currency: "USD", mode: "live" })).id}`;
  await decide(wallet, "Credit a payment", { pick: intent.id });
  await fay.getByRole("tab", { name: "Decisions" }).click();
  await expect(decisions).toContainText("That is 50.00 USD now.");
  await expect(button(decisions, "Reverse")).toBeVisible();
  await api.post("/replays", { filter: {}, reason: "Once more" });
  await expect.poll(async () => (await api.list("/replays"))[0].status).toBe("done");
  expect([(await api.get(wallet)).balance, await atRisk(api)]).toEqual(["50.00", []]);
});

test("nonsense cannot be written off, and a write-off gives way to the payment", async ({ product, api, person }) => {
  const { fay, decide, decisions } = await twoInFinance(person);
  const shop = await addShop(product);
  await shop.pay(paymenticPaid("thirty-three"));
  await expect.poll(() => atRisk(api)).toHaveLength(1);
  await fay.goto(`/exceptions/${(await api.list("/exceptions"))[0].id}`);
  await expect(fay.getByRole("button", { name: "Correct the data" })).toBeVisible();
  await expect(fay.getByRole("button", { name: /Write off|Adjust/ })).toHaveCount(0);

  const invoice = await bill(api, "FV/1", "5.00");
  await fay.goto(invoice);
  const dialog = await fillIn(fay, "Write off", { ...GROUNDS, "Amount in PLN": "4.9961" });
  await button(dialog, "Preview").click();
  await expect(dialog).toContainText("2 decimals");
  await dialog.getByRole("button", { name: "Cancel" }).click();

  await decide(invoice, "Write off");
  await shop.pay(paymenticTransaction("A", "PAID", "5.00", { externalReferenceId: "FV/1" }));
  await expect(decisions).toContainText("No effect now");
  await expect(fay.locator("header").getByText("Paid", { exact: true })).toBeVisible();
});

test.describe("with no worker to settle a top-up", () => {
  test.use({ settings: { QUITTANCE_WORKER: "off" } });

  test("a credit by hand asks about the top-up that is open", async ({ api, person }) => {
    const { page: fay } = await person("finance", "Fay Lund");
    const topUp = { target: "100.00", paymentMethod: "succeeds" };
    const { id } = await api.post("/wallets", {
      reference: "acme",
      currency: "USD",
      mode: "test",
      testBalance: "25",
      topUp,
    });
    await api.post(`/wallets/${id}/debits`, { amount: "6.00", idempotencyKey: "usage" });
    await fay.goto(`/wallets/${id}`);
    const dialog = await fillIn(fay, "Grant a credit", { Reason: "It is stuck", "Amount in USD": "81" });
    const override = dialog.getByRole("checkbox", { name: "Credit it on top of the open top-up" });
    await expect(override).toHaveJSProperty("required", true);
    await override.check();
    await submit(dialog, "Preview", "Send for approval");
    const [{ details }] = await api.list("/approvals");
    expect(details).toMatchObject([{ label: "On top of the open top-up" }]);
  });
});
