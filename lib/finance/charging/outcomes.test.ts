import { expect, onTestFinished, test, vi } from "vitest";
import { WALLET_MESSAGES } from "@/lib/books/wallets/locked/messages";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { verify } from "@/lib/oversight/verification/run";
import { stripeProcessor } from "@/lib/providers/stripe/processor";
import { collectMessages, crossed, startWithProcessor } from "@/testing/wallets";
import { advanceDueTopUps, LEASE_MS } from "./duties";

test("an accepted charge is Verify OK, and a lookup settles it though no notification comes", async () => {
  const { stripe, wallet, wait, statuses, expectOneChargeAndOneCredit } = await crossed("processing");
  for (const ms of [0, MINUTE_MS, 3 * DAY_MS]) await wait(ms);
  expect([await statuses(), (await wallet.read()).balance]).toEqual([["verified"], "20.00"]);
  stripe.succeed(stripe.intents[0]);
  await wait(4 * HOUR_MS);
  await expectOneChargeAndOneCredit();
});

test.each(["hang", "dropped", "error500"])(
  "a charge whose answer is lost (%s) stays pending until it is found",
  async (outcome) => {
    const { timeoutMs } = stripeProcessor;
    onTestFinished(() => {
      stripeProcessor.timeoutMs = timeoutMs;
    });
    const { app, stripe, key, wait, statuses, expectOneChargeAndOneCredit } = await crossed(outcome);
    if (outcome === "hang") stripeProcessor.timeoutMs = 1500;
    await wait(0);
    expect([await statuses(), stripe.intents.length]).toEqual([["pending"], 1]);
    await wait(MINUTE_MS);
    await expectOneChargeAndOneCredit();
    const { timeline } = await app.api("GET", `/top-ups/${key}`);
    expect(timeline.map(({ kind }) => kind)).toEqual([
      "opened",
      "lookup",
      "call",
      "no_answer",
      "lookup",
      "verified",
      "notification",
      "settled",
    ]);
  },
);

test("a notification that beats the reply credits once", async () => {
  const { app, stripe, source, wallet, wait, expectOneChargeAndOneCredit } = await crossed("succeeded");
  let balanceBeforeReply;
  stripe.controls.afterCharge = async (intent) => {
    await app.deliver(source, stripe.eventOf(intent));
    balanceBeforeReply = (await wallet.read()).balance;
  };
  await advanceDueTopUps(app.ctx, new AbortController().signal);
  await wait(0);
  expect(balanceBeforeReply).toBe("100.00");
  await expectOneChargeAndOneCredit();
});

test("a retry minutes later has the same key and parameters, whatever the wallet has become", async () => {
  const { stripe, wallet, wait, charges, expectOneChargeAndOneCredit } = await crossed("lost");
  await wait(0);
  const sent = charges().length;
  await wallet.change({ topUp: { target: "500", paymentMethod: "pm_other" } });
  stripe.controls.outcome = "succeeded";
  await wait(10 * MINUTE_MS);
  expect(charges().length).toBe(sent + 1);
  await expectOneChargeAndOneCredit();
});

test("a key that Stripe may have forgotten is never sent again; a lookup still resolves it", async () => {
  const { stripe, wallet, wait, charges, expectOneChargeAndOneCredit } = await crossed("error500");
  await wait(0);
  stripe.controls.down = ["list"];
  for (const ms of [HOUR_MS, DAY_MS]) await wait(ms);
  expect(await wallet.exceptions()).toEqual(["top_up_unresolved"]);
  stripe.controls.down = [];
  await wait(HOUR_MS);
  expect([charges().length, await wallet.exceptions()]).toEqual([1, []]);
  await expectOneChargeAndOneCredit();
});

test("past the key's life, with no charge to be found, a person decides", async () => {
  const { app, stripe, wallet, key, wait, charges, statuses } = await crossed("lost");
  const giveUp = () => app.call("POST", `/top-ups/${key}/give-up`, { reason: "Stripe shows no charge" });
  expect((await giveUp()).status).toBe(409);
  const sent = charges().length;
  stripe.controls.outcome = "succeeded";
  await wait(DAY_MS + HOUR_MS);
  await app.api("POST", `/top-ups/${key}/check`, {});
  expect([charges().length, await wallet.topUps()]).toMatchObject([sent, [{ status: "pending", needsDecision: true }]]);
  expect((await giveUp()).json.declineCode).toBe("given_up");
  await wait(0);
  expect([await statuses(), stripe.intents.length, await wallet.exceptions()]).toEqual([
    ["declined", "settled"],
    1,
    [],
  ]);
});

test("two workers, one of which outlasts its lease in the call, make one charge", async () => {
  const { app, stripe, wait, charges, expectOneChargeAndOneCredit } = await crossed("succeeded");
  const other = app.newContext();
  const { signal } = new AbortController();
  stripe.controls.beforeCall = vi.fn(async ({ kind }) => {
    if (kind !== "charge" || charges().length > 1) return;
    app.clock.advance(LEASE_MS);
    await advanceDueTopUps(other, signal);
  });
  await Promise.all([advanceDueTopUps(app.ctx, signal), advanceDueTopUps(other, signal)]);
  await wait(0);
  expect(charges().length).toBeGreaterThanOrEqual(2);
  await expectOneChargeAndOneCredit();
});

test("a decline is canceled at Stripe, backs off, and ends with a new payment method", async () => {
  const { stripe, wallet, wait, statuses } = await crossed("declined");
  stripe.controls.down = ["cancel"];
  await wait(0);
  expect(await statuses()).toEqual(["pending"]);
  stripe.controls.down = [];
  await wait(MINUTE_MS);
  expect(await wallet.topUps()).toMatchObject([{ status: "declined", declineCode: "insufficient_funds" }]);

  for (const hours of [1, 6, 24, 72]) {
    const before = stripe.intents.length;
    await wallet.post("debits", "1");
    await wait(hours * HOUR_MS - 1);
    expect(stripe.intents.length).toBe(before);
    await wait(1);
    expect(stripe.intents.length).toBe(before + 1);
  }
  await wait(20 * DAY_MS);
  expect(stripe.intents.map(({ status }) => status)).toEqual(Array(5).fill("canceled"));
  expect(await wallet.exceptions()).toEqual(["top_up_declined"]);

  stripe.controls.outcome = "succeeded";
  await wallet.change({ topUp: { paymentMethod: "pm_new" } });
  await wait(0);
  expect([(await wallet.read()).balance, await wallet.exceptions()]).toEqual(["100.00", []]);
});

test.each([
  ["declined", "stolen_card"],
  ["invalid", "resource_missing"],
])("a hopeless decline (%s) waits for a person", async (outcome, code) => {
  const { app, stripe, wallet, wait, statuses } = await crossed(outcome);
  stripe.controls.declineCode = code;
  for (const ms of [0, 10 * DAY_MS]) await wait(ms);
  expect(await wallet.topUps()).toMatchObject([{ status: "declined", declineCode: code }]);
  stripe.controls.outcome = "succeeded";
  await app.api("POST", `${wallet.path}/resume`, { reason: "the customer called" });
  await wait(0);
  expect(await statuses()).toEqual(["declined", "settled"]);
});

test("a customer who completes the charge just before it is canceled is credited, not charged again", async () => {
  const { stripe, wait, expectOneChargeAndOneCredit } = await crossed("declined");
  stripe.controls.beforeCall = ({ kind }) => kind === "cancel" && stripe.succeed(stripe.intents[0]);
  await wait(0);
  await expectOneChargeAndOneCredit();
});

test("a verified charge that fails later is declined; money that comes all the same credits its key", async () => {
  const { app, stripe, source, wallet, key, wait } = await crossed("processing");
  await wait(0);
  await app.deliver(source, stripe.eventOf(stripe.fail(stripe.intents[0])));
  await wait(0);
  expect(stripe.intents[0].status).toBe("canceled");
  await app.deliver(source, stripe.eventOf(stripe.succeed(stripe.intents[0])));
  await wait(2 * HOUR_MS);
  expect(await wallet.topUps()).toMatchObject([{ key, status: "declined", credited: "80.00" }]);
  expect([(await wallet.read()).balance, await wallet.exceptions()]).toEqual([
    "100.00",
    ["top_up_declined", "top_up_surprise"],
  ]);
});

test("a record that names only the wallet, followed by one with the key, credits once", async () => {
  const { app, stripe, source, wallet, wait, expectOneChargeAndOneCredit } = await crossed("dropped");
  await wait(0);
  await app.deliver(source, stripe.eventOf({ ...stripe.intents[0], metadata: { wallet: wallet.id } }));
  await wait(MINUTE_MS);
  await expectOneChargeAndOneCredit();
  expect((await verify(app.ctx, undefined, { rests: false })).results.flatMap(({ findings }) => findings)).toEqual([]);
});

test("a second payment under one key is booked, not credited", async () => {
  const { app, stripe, source, wallet, wait, expectOneChargeAndOneCredit } = await crossed("succeeded");
  await wait(0);
  const twin = stripePayment(8000, "usd", { metadata: stripe.intents[0].metadata });
  await app.deliver(source, stripeEvent("payment_intent.succeeded", twin.intent()));
  await expectOneChargeAndOneCredit();
  expect(await wallet.exceptions()).toEqual(["top_up_surprise"]);
});

test.each(["succeeded", "processing"])(
  "a top-up that a restored backup has lost (%s) is credited, and nobody is charged again",
  async (status) => {
    const { app, stripe, wallet, wait, charges } = await crossed("succeeded");
    const lostKey = crypto.randomUUID();
    const lost = stripePayment(8000, "usd", {
      metadata: { quittance_top_up: lostKey, wallet: wallet.id },
      createdAt: app.clock.now(),
    });
    stripe.intents.push(lost.intent(status, { customer: "cus_sample" }));
    await wait(0);
    stripe.succeed(stripe.intents[0]);
    await wait(MINUTE_MS);
    expect([charges(), (await wallet.read()).balance, await wallet.exceptions()]).toEqual([
      [],
      "100.00",
      ["top_up_surprise"],
    ]);
    expect(await wallet.topUps()).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ key: lostKey, status: "settled" }),
        expect.objectContaining({ declineCode: "not_sent" }),
      ]),
    );
  },
);

test("top_up.settled lets a receiver check its usage against the entries", async () => {
  const { app, newWallet } = await startWithProcessor();
  const messages = await collectMessages(app);
  const wallet = await newWallet("21");
  await wallet.post("debits", "1");
  await app.work();
  for (const [usageReference, status] of [
    ["a", "delivered"],
    ["b", "failed"],
  ]) {
    await wallet.post("holds", "0.0075", { usageReference });
    await app.api("POST", `${wallet.path}/delivery-receipts`, { usageReference, status });
  }
  await wallet.post("debits", "80");
  const all = await messages();
  expect(all.map(({ type }) => type)).toEqual([
    "wallet.low_balance",
    "top_up.settled",
    "wallet.low_balance",
    "top_up.settled",
  ]);
  const { data } = all[3];
  expect(WALLET_MESSAGES["top_up.settled"].schema.parse(data)).toMatchObject({
    credited: data.amount,
    key: (await wallet.topUps())[1].key,
    walletId: wallet.id,
    amount: "80.01",
    balance: "100.0025",
    usage: { count: 2, amount: "80.0075" },
    deliveryReceipts: { delivered: 1, failed: 1 },
  });
  const { data: entries } = await app.api("GET", `${wallet.path}/entries?order=oldest&cursor=${data.cursor}`);
  expect(entries.map(({ kind }) => kind)).toEqual(["hold", "capture", "hold", "release", "debit", "top_up"]);
  expect(entries.at(-1).sequence).toBe(data.sequence);
  expect(await app.sql`select 1 from receipts where position('_secret_'::bytea in body) > 0`).toHaveLength(0);
});
