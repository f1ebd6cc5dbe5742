import { expect, test } from "vitest";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { addWallet, collectMessages, crossed, expectWalletsToAddUp, startWithProcessor } from "@/testing/wallets";

const paymentTo = (wallet, currency = "usd") => stripePayment(5000, currency, { metadata: { wallet } });
const paid = (payment, envelope) => stripeEvent("payment_intent.succeeded", payment.intent(), envelope);
const openKinds = async (app) => (await app.list("/exceptions", { status: "open" })).map(({ kind }) => kind);

test("a payment that names a wallet credits it once, and a refund is taken back below zero", async () => {
  const { app, source } = await startWithProcessor();
  const wallet = await addWallet(app);
  const payment = paymentTo(wallet.reference);
  await app.deliver(source, paid(payment), stripeEvent("charge.succeeded", payment.charge()));
  await app.deliver(source, paid(payment), paid(paymentTo(wallet.id)));
  expect((await wallet.read()).balance).toBe("100.00");

  await wallet.post("debits", "90");
  await app.deliver(source, stripeEvent("refund.created", payment.refund("a", 3000)));
  expect(await wallet.read()).toMatchObject({ balance: "-20.00", state: "overdrawn" });
  expect(await wallet.exceptions()).toEqual(["wallet_taken_back"]);
  expect((await wallet.post("debits", "0.01")).status).toBe(402);
  await expectWalletsToAddUp(app.sql);
});

test("a disputed top-up is taken back and pauses top-ups; winning it gives the money back", async () => {
  const { app, stripe, source, newWallet } = await startWithProcessor();
  const wallet = await newWallet("25");
  await wallet.post("debits", "5");
  await app.work();
  const payment = stripePayment(8000, "usd", { suffix: stripe.intents[0].id.slice(3) });
  await app.deliver(source, stripeEvent("charge.dispute.funds_withdrawn", payment.dispute("needs_response", 1)));
  await wallet.post("debits", "1");
  await app.work();
  expect(await wallet.read()).toMatchObject({ balance: "19.00", topUp: { pausedBecause: "disputed" } });
  expect([stripe.intents.length, await wallet.exceptions()]).toEqual([1, ["wallet_taken_back"]]);

  const support = await app.addPerson("support");
  expect((await support.call("POST", `${wallet.path}/resume`, { reason: "asked" })).status).toBe(403);

  await app.deliver(source, stripeEvent("charge.dispute.funds_reinstated", payment.dispute("won", 2)));
  expect([(await wallet.read()).balance, await wallet.exceptions()]).toEqual(["99.00", []]);
  await expectWalletsToAddUp(app.sql);
});

test("test money and another currency never reach a wallet", async () => {
  const { app, source } = await startWithProcessor();
  const testSource = await app.addSource("stripe", { mode: "test" });
  const wallet = await addWallet(app);
  await app.deliver(
    testSource,
    paid(paymentTo(wallet.id), { livemode: false }),
    paid(paymentTo(wallet.reference), { livemode: false }),
  );
  await app.deliver(source, paid(paymentTo(wallet.id, "eur")));
  await app.work();
  expect((await wallet.read()).balance).toBe("0.00");
  expect(await openKinds(app)).toEqual(Array(3).fill("wallet_not_credited"));
});

test("a payment that came before its wallet is credited when the wallet is made", async () => {
  const { app, source } = await startWithProcessor();
  await app.deliver(source, paid(paymentTo("acme")));
  expect(await openKinds(app)).toEqual(["wallet_not_credited"]);
  const wallet = await addWallet(app, undefined, { reference: "acme" });
  await app.work();
  expect([(await wallet.read()).balance, await openKinds(app)]).toEqual(["50.00", []]);
});

test("a payment from before an import is not credited on top of the opening balance", async () => {
  const { app, source } = await startWithProcessor();
  await app.api("POST", "/wallets/import", {
    reason: "move",
    wallets: [{ reference: "acme", currency: "USD", mode: "live", openingBalance: "50" }],
  });
  await app.deliver(source, paid(paymentTo("acme"), { at: new Date("2027-03-01") }));
  await app.work();
  expect([(await app.list("/wallets"))[0].balance, await openKinds(app)]).toEqual(["50.00", ["wallet_not_credited"]]);
});

test.each([
  ["open", "processing", ["wallet.credited 80.00", "top_up.settled 0.00"]],
  ["declined", "declined", ["wallet.credited 80.00"]],
])("money that comes before its key is announced once, if the top-up is %s", async (_, outcome, announced) => {
  const { app, source, wallet, key } = await crossed(outcome);
  await app.work();
  const heard = await collectMessages(app);
  const withMetadata = (metadata) => stripePayment(8000, "usd", { suffix: "early", metadata });
  await app.deliver(source, stripeEvent("charge.succeeded", withMetadata({ wallet: wallet.id }).charge()));
  await app.deliver(source, paid(withMetadata({ wallet: wallet.id, quittance_top_up: key })));
  const credits = (await heard()).filter(({ type }) => type === "wallet.credited" || type === "top_up.settled");
  expect(credits.map(({ type, data }) => `${type} ${data.credited ?? data.amount}`)).toEqual(announced);
  expect((await wallet.read()).balance).toBe("100.00");
  await expectWalletsToAddUp(app.sql);
});
