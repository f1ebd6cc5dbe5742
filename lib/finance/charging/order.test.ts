import { expect, test } from "vitest";
import { readTopUp } from "@/lib/books/wallets/lock-top-ups";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { serve } from "@/testing/loopback";
import { crossed, startWithProcessor } from "@/testing/wallets";
import { advanceTopUp } from "./advance";
import { advanceDueTopUps } from "./duties";
import { FIRST_IN_FLIGHT, Pace } from "./pace";

test("a wallet that is running dry goes before those that provide for a coming charge", async () => {
  const { app, stripe, newWallet } = await startWithProcessor();
  const provide = async (customer) => {
    const wallet = await newWallet("25", { customer });
    const charge = { reference: "line", amount: "10", nextDueOn: "2027-03-12" };
    await app.api("POST", `${wallet.path}/recurring-charges`, charge);
    app.clock.advance(1);
    return wallet;
  };
  for (let count = 0; count < FIRST_IN_FLIGHT; count++) await provide("cus_patient");
  const [drained, busy] = [await provide("cus_drained"), await newWallet("25", { customer: "cus_busy" })];
  for (const wallet of [drained, busy]) await wallet.post("debits", "5");

  // It stops claiming at the first call, so only the first claim's top-ups are charged.
  const stop = new AbortController();
  stripe.controls.beforeCall = () => stop.abort();
  await advanceDueTopUps(app.ctx, stop.signal);
  const charged = stripe.intents.map(({ customer }) => customer).sort();
  expect(charged).toEqual(["cus_busy", "cus_drained", ...Array(FIRST_IN_FLIGHT - 2).fill("cus_patient")]);
});

test("the pace rises while the processor keeps up, and falls once for a burst of refusals", async () => {
  const pace = new Pace();
  function round(wasRateLimited) {
    const count = pace.room();
    for (let begun = 0; begun < count; begun++) pace.begin();
    for (let ended = 0; ended < count; ended++) pace.end({ wasRateLimited });
  }
  for (let rounds = 0; rounds < 20; rounds++) round(false);
  expect(pace.room()).toBe(64);
  round(true);
  await expect.poll(() => pace.room()).toBe(44);
});

test("a charge that is refused for its rate is no decline, and is made once when the processor allows", async () => {
  const { app, stripe, source, key, wait, statuses, expectOneChargeAndOneCredit } = await crossed("succeeded");
  let limited = true;
  const baseUrl = await serve((request, response) => {
    if (!limited || request.method !== "POST") return stripe.listener(request, response);
    response.writeHead(429).end(JSON.stringify({ error: { type: "invalid_request_error", code: "rate_limit" } }));
  });
  await app.api("PATCH", `/sources/${source.slug}`, { api: { baseUrl, key: stripe.apiKey } });
  const result = await advanceTopUp(app.ctx, await readTopUp(app.ctx, key));
  expect([result, await statuses()]).toEqual([{ wasRateLimited: true }, ["pending"]]);
  limited = false;
  for (const ms of [MINUTE_MS, 0]) await wait(ms);
  await expectOneChargeAndOneCredit();
});
