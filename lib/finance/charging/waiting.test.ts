// How long a top-up stays open, and that every open one has a way to end.
import { expect, test } from "vitest";
import { MAX_BATCH_ROWS } from "@/lib/intake/inbox/claim";
import { processInbox } from "@/lib/intake/inbox/process";
import { runBulkReplays } from "@/lib/intake/replays/run";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { addWallet, crossed, startWithProcessor } from "@/testing/wallets";
import { advanceDueTopUps } from "./duties";

test.each(["dropped", "error500"])("a lost answer (%s) is found within two seconds", async (outcome) => {
  const { wait, expectOneChargeAndOneCredit } = await crossed(outcome);
  for (const ms of [0, 2 * SECOND_MS]) await wait(ms);
  await expectOneChargeAndOneCredit();
});

test("a lost answer is found as soon after hours of failed lookups", async () => {
  const { stripe, wait, expectOneChargeAndOneCredit } = await crossed("dropped");
  stripe.controls.down = ["list"];
  for (let hour = 0; hour < 8; hour++) await wait(HOUR_MS);
  stripe.controls.down = [];
  for (const ms of [HOUR_MS, 2 * SECOND_MS]) await wait(ms);
  await expectOneChargeAndOneCredit();
});

test("a charge whose call hangs is found before the call times out", async () => {
  const { app, stripe, wait, expectOneChargeAndOneCredit } = await crossed("succeeded");
  const { signal } = new AbortController();
  stripe.controls.afterCharge = async () => {
    await wait(10 * SECOND_MS);
    await expectOneChargeAndOneCredit();
  };
  await advanceDueTopUps(app.newContext(), signal);
  await expectOneChargeAndOneCredit();
});

test("pressing Check now does not put the next lookup off", async () => {
  const { app, stripe, key, wait, expectOneChargeAndOneCredit } = await crossed("processing");
  for (let press = 0; press < 10; press++) await app.api("POST", `/top-ups/${key}/check`, {});
  stripe.succeed(stripe.intents[0]);
  await wait(2 * SECOND_MS);
  await expectOneChargeAndOneCredit();
});

test("a top-up's credit does not wait behind a backlog, even if it is replayed meanwhile", async () => {
  const { app, source, statuses } = await crossed("succeeded");
  const shop = await app.addSource();
  await Promise.all(Array.from({ length: MAX_BATCH_ROWS + 1 }, () => app.send(shop, paymenticPaid())));
  app.clock.advance(SECOND_MS);
  await advanceDueTopUps(app.ctx, new AbortController().signal);
  const [{ id }] = await app.list("/notifications", { source: source.slug });
  await app.api("POST", `/notifications/${id}/replay`, { reason: "Impatient" });
  await app.api("POST", "/replays", { ids: [id], reason: "Impatient" });
  await runBulkReplays(app.ctx);
  await processInbox(app.ctx);
  expect(await statuses()).toEqual(["settled"]);
});

test("a known charge can be given up only while the processor does not answer for it", async () => {
  const { app, stripe, source, wallet, key, wait, statuses } = await crossed("processing");
  const giveUp = () => app.call("POST", `/top-ups/${key}/give-up`, { reason: "The account was closed" });
  await wait(0);
  stripe.controls.down = ["retrieve"];
  await wait(HOUR_MS);
  expect([(await giveUp()).status, await wallet.exceptions()]).toEqual([409, ["top_up_unresolved"]]);
  await wait(DAY_MS);
  expect(await wallet.topUps()).toMatchObject([{ status: "verified", needsDecision: true }]);

  stripe.controls.down = [];
  expect([(await giveUp()).status, await wallet.exceptions()]).toEqual([409, []]);

  const [gone] = stripe.intents.splice(0);
  expect((await giveUp()).json.declineCode).toBe("given_up");
  await app.deliver(source, stripe.eventOf(stripe.succeed(gone)));
  expect((await wallet.topUps())[0]).toMatchObject({ key, credited: "80.00" });
  expect((await statuses())[0]).toBe("declined");
});

test("an earlier charge that is booked but cannot be credited does not hold top-ups up", async () => {
  const { app, stripe, source, wallet, wait, statuses } = await crossed("succeeded");
  const metadata = { quittance_top_up: crypto.randomUUID(), wallet: wallet.id };
  const foreign = stripePayment(8000, "eur", { metadata, createdAt: app.clock.now() });
  stripe.intents.push(foreign.intent("succeeded", { customer: "cus_sample" }));
  await app.deliver(source, stripeEvent("payment_intent.succeeded", stripe.intents[0]));
  await wait(MINUTE_MS);
  expect([await statuses(), await wallet.exceptions()]).toEqual([["settled"], ["wallet_not_credited"]]);
});

test("a test API key on a live source charges nothing, and the top-up goes on once it is mended", async () => {
  const { app, stripe, source, wallet, key, wait, expectOneChargeAndOneCredit } = await crossed("succeeded");
  const { baseUrl } = (await app.api("GET", `/sources/${source.slug}`)).api;
  const useKey = (key) => app.api("PATCH", `/sources/${source.slug}`, { api: { baseUrl, key } });
  await useKey("sk_test_sample");
  await wait(HOUR_MS);
  expect([stripe.calls, await wallet.exceptions()]).toEqual([[], ["top_up_unresolved"]]);
  expect((await app.api("GET", `/top-ups/${key}`)).timeline.at(-1).detail).toMatch(/its API key is a test key/);
  await useKey(stripe.apiKey);
  await wait(MINUTE_MS);
  await expectOneChargeAndOneCredit();
});

test("test money never credits a live wallet", async () => {
  const { stripe, wallet, wait, statuses } = await crossed("dropped");
  stripe.controls.afterCharge = (intent) => {
    intent.livemode = false;
  };
  for (const ms of [0, HOUR_MS]) await wait(ms);
  expect([await statuses(), (await wallet.read()).balance]).toEqual([["pending"], "20.00"]);
});

test("the simulated processor's source raises nothing when it is quiet, and a test wallet's exception is in test mode", async () => {
  const { app } = await startWithProcessor();
  const wallet = await addWallet(app, "25", { mode: "test", topUp: { target: "100" } });
  await wallet.post("debits", "5");
  for (const ms of [0, 2 * DAY_MS, 40 * DAY_MS]) {
    app.clock.advance(ms);
    await app.work();
  }
  expect(await app.list("/exceptions", { source: "simulated-processor" })).toEqual([]);
  await wallet.change({ topUp: { paymentMethod: "declines" } });
  await wallet.post("debits", "90");
  await app.work();
  expect(await app.list("/exceptions", { wallet: wallet.id })).toMatchObject([{ mode: "test" }]);
});
