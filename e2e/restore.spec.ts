import path from "node:path";
import { expect } from "@playwright/test";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { paymenticApi } from "@/tools/fake-providers/paymentic-api";
import { fakeStripeProcessor } from "@/tools/fake-providers/stripe-processor";
import { serveOnLoopback } from "@/tools/scratch/loopback";
import { test } from "./support/data-folder";
import { addShop } from "./support/payments";

const reason = "The restore";

test("after an older backup is restored, reconciliation catches up and nobody is charged again", async ({ home }) => {
  test.setTimeout(240_000);
  const { api } = home;
  const [transactions, stripe, stripeSecret] = [[], fakeStripeProcessor(), newSecret("stripe")];
  const servers = await Promise.all([paymenticApi(transactions).listener, stripe.listener].map(serveOnLoopback));
  const settings = { QUITTANCE_PRIVATE_HOSTS: "127.0.0.1" };
  const original = await home.start(settings);
  const shop = await addShop(home);
  await api.patch("/sources/shop", { api: { baseUrl: servers[0].url, key: "sample-key", pointId: "5a3c90de" } });
  const access = { baseUrl: servers[1].url, key: stripe.apiKey };
  await api.post("/sources", { slug: "cards", provider: "stripe", mode: "live", secret: stripeSecret, api: access });

  // A reconciliation leaves the last five minutes alone, so the provider's clock is an hour behind.
  const at = later(new Date(), -HOUR_MS);
  async function pay(id, amount) {
    transactions.push({ id, status: "PAID", amount, createdAt: at.toISOString(), paidAt: at.toISOString() });
    expect(await shop.pay(paymenticTransaction(id, "PAID", amount, {}, { at }))).toBe(200);
  }
  // Their top-ups: open at the backup; opened after it; opened after it, and notified again after the restore.
  const wallets = { open: "", later: "", notified: "" };
  for (const name of Object.keys(wallets)) {
    const topUp = { source: "cards", customer: name, paymentMethod: "pm_card", target: "100.00" };
    const { id } = await api.post("/wallets", { reference: name, currency: "USD", mode: "live", topUp });
    await api.post(`/wallets/${id}/credits`, { amount: "25.00", reason, idempotencyKey: "opening" });
    wallets[name] = id;
  }
  const debit = (id, amount) => api.post(`/wallets/${id}/debits`, { amount, idempotencyKey: `debit-${amount}` });
  const debitAll = (amount) => Promise.all(Object.values(wallets).map((id) => debit(id, amount)));
  const balances = () =>
    Promise.all(Object.values(wallets).map(async (id) => (await api.get(`/wallets/${id}`)).balance));
  const expectBalances = (each) => expect.poll(balances, { timeout: 60_000 }).toEqual([each, each, each]);

  await pay("BEFORE", "10.00");
  await api.put("/top-up-stop", { stopped: true, reason });
  await debit(wallets.open, "5.00");
  const { key } = JSON.parse((await home.command(["backup", "books.dump", "--json"])).stdout);

  await api.put("/top-up-stop", { stopped: false, reason });
  await pay("AFTER", "7.00");
  await debitAll("5.00");
  await expectBalances("100.00");
  await debitAll("30.00");
  await shop.expectReceived("17.00");
  await original.stop();
  const charges = () => stripe.calls.filter(({ kind }) => kind === "charge").length;
  expect(charges()).toBe(3);

  const restored = { ...settings, QUITTANCE_DATA_DIR: path.join(home.folder, "restored") };
  expect((await home.command(["restore", "books.dump", "--key-file", key], restored)).code).toBe(0);
  await home.start(restored);
  await shop.expectReceived("10.00");

  const { id } = await api.post("/reconciliations", { source: "shop", from: later(at, -HOUR_MS), to: new Date() });
  await expect.poll(() => api.get(`/reconciliations/${id}`)).toMatchObject({ status: "done" });
  expect(await api.list(`/reconciliations/${id}/gaps`)).toMatchObject([{ kind: "missing_here", externalId: "AFTER" }]);
  await api.post("/gaps/apply", { reconciliationId: id, reason });
  await shop.expectReceived("17.00");

  const notification = stripe.eventOf(stripe.intents.find(({ customer }) => customer === "notified"));
  const sent = await fetch(`${home.url}/api/hooks/cards`, { method: "POST", ...notification(stripeSecret) });
  expect(sent.status).toBe(200);
  await debitAll("5.00");
  await api.put("/top-up-stop", { stopped: false, reason });
  await expectBalances("100.00");
  await debitAll("30.00");
  await expectBalances("70.00");

  for (const wallet of Object.values(wallets))
    await expect
      .poll(async () => (await api.list(`/wallets/${wallet}/top-ups`)).map(({ status }) => status), { timeout: 60_000 })
      .not.toContain("pending");
  expect([charges(), stripe.intents.length]).toEqual([3, 3]);
  expect((await home.command(["verify"], restored)).code).toBe(0);
  for (const server of servers) server.close();
});
