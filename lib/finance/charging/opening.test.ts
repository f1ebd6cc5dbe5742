import { expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { addWallet, startWithProcessor, TOP_UP } from "@/testing/wallets";

test("creating or crediting opens nothing; a hold at the floor opens one, and says why", async () => {
  const { newWallet } = await startWithProcessor();
  const wallet = await newWallet("5");
  expect(await wallet.topUps()).toEqual([]);
  await wallet.post("credits", "20");
  const { json: entry } = await wallet.post("holds", "5.0001");
  await wallet.post("debits", "1");
  expect(await wallet.topUps()).toMatchObject([
    {
      key: entry.topUpKey,
      amount: "80.01",
      why: "A hold of 5.0001 USD left 19.9999 USD available, at or below the floor of 20.00 USD, so 80.01 USD was asked for, to reach the target of 100.00 USD.",
    },
  ]);
  expect(entry.crossedFloor).toBe(true);
});

test("a refused debit opens a top-up only if the target would cover it", async () => {
  const { app, newWallet } = await startWithProcessor();
  const wallet = await newWallet("50");
  expect([(await wallet.post("debits", "100.01")).status, await wallet.topUps()]).toEqual([402, []]);
  expect([(await wallet.post("debits", "60", { key: "k" })).status, await wallet.topUps()]).toMatchObject([
    402,
    [{ amount: "50.00" }],
  ]);
  await app.work();
  expect((await wallet.post("debits", "60", { key: "k" })).json.balance).toBe("40.00");
});

test("a wallet that is still at its floor when a top-up settles opens the next", async () => {
  const { app, newWallet } = await startWithProcessor();
  const wallet = await newWallet("100", { floor: "60" });
  await wallet.post("debits", "40");
  await wallet.post("debits", "55");
  await app.work();
  expect(await wallet.topUps()).toMatchObject([{ amount: "40.00" }, { amount: "55.00", status: "settled" }]);
});

test.each([
  ["JPY", "0.5", 501],
  ["KWD", "0.001", 500_010],
  ["ISK", "0.5", 50_100],
])("%s is charged in Stripe's units, rounded up", async (currency, extra, units) => {
  const { app, stripe, newWallet } = await startWithProcessor();
  const wallet = await newWallet("1000", { floor: "500", target: "1000" }, { currency });
  await wallet.post("debits", String(500 + Number(extra)));
  await app.work();
  expect([stripe.intents[0].amount, (await wallet.topUps())[0].status, await wallet.exceptions()]).toEqual([
    units,
    "settled",
    [],
  ]);
});

test("the default cap stops a runaway, tells a person, and lets go when the window has moved on", async () => {
  const { app, stripe, newWallet } = await startWithProcessor();
  const wallet = await newWallet("100");
  for (let round = 0; round < 13; round++) {
    await wallet.post("debits", "100");
    await app.work();
  }
  expect([stripe.intents.length, (await wallet.read()).state, await wallet.exceptions()]).toEqual([
    10,
    "paused",
    ["top_up_capped"],
  ]);
  app.clock.advance(DAY_MS);
  await app.work();
  expect([stripe.intents.length, await wallet.exceptions()]).toEqual([11, []]);
});

test("a top-up that is over the monthly cap by itself waits until the cap is raised", async () => {
  const { app, newWallet } = await startWithProcessor();
  const wallet = await newWallet("25", { monthlyCap: "79" });
  await wallet.post("debits", "5");
  expect((await wallet.read()).topUp).toMatchObject({ pausedBecause: "capped", resumeAt: null });
  await wallet.change({ topUp: { monthlyCap: null } });
  await app.work();
  expect((await wallet.read()).balance).toBe("100.00");
});

test("the global stop holds back open and new top-ups until it is lifted", async () => {
  const { app, newWallet, charges } = await startWithProcessor();
  const [early, late] = [await newWallet("25"), await newWallet("25")];
  const stop = (stopped) => app.api("PUT", "/top-up-stop", { stopped, reason: "test" });
  await early.post("debits", "5");
  await stop(true);
  await late.post("debits", "5");
  for (const ms of [0, 2 * DAY_MS]) {
    app.clock.advance(ms);
    await app.work();
  }
  expect([charges(), await early.exceptions()]).toEqual([[], []]);
  await stop(false);
  await app.work();
  expect([charges().length, (await early.read()).balance, (await late.read()).balance]).toEqual([
    2,
    "100.00",
    "100.00",
  ]);
});

test("switching top-ups off withdraws one that was not sent", async () => {
  const { app, newWallet, charges } = await startWithProcessor();
  const wallet = await newWallet("25");
  await wallet.post("debits", "5");
  await wallet.change({ topUp: { enabled: false } });
  await app.work();
  expect([charges(), await wallet.topUps()]).toMatchObject([[], [{ declineCode: "not_sent" }]]);
});

test("settings that cannot work are refused with their cause", async () => {
  const { app, source } = await startWithProcessor();
  const keyless = await app.addSource("stripe");
  const refusal = async (topUp, fields) =>
    (
      await app.call("POST", "/wallets", {
        reference: "w",
        currency: "USD",
        mode: "live",
        topUp: { source: source.slug, ...TOP_UP, ...topUp },
        ...fields,
      })
    ).json.message;
  expect(await refusal({}, { currency: "EUR" })).toBe("topUp.floor: is required for a wallet in EUR");
  expect(await refusal({ target: "20" })).toBe("topUp.target: must be more than the floor");
  expect(await refusal({}, { mode: "test" })).toMatch(/is a live source, and the wallet is test/);
  expect(await refusal({ source: undefined })).toBe("topUp.source: is required for a live wallet");
  expect(await refusal({ source: keyless.slug })).toMatch(/has no API key/);
  expect(await refusal({ dailycap: "5" })).toMatch(/dailycap/);
});

test.each([
  ["succeeds", "settled", "settled"],
  ["settles_later", "verified", "settled"],
  ["times_out", "pending", "settled"],
  ["declines", "declined", "declined"],
])("the simulated processor: %s", async (paymentMethod, atFirst, atLast) => {
  const { app } = await startWithProcessor();
  const wallet = await addWallet(app, "25", { mode: "test", topUp: { target: "100", paymentMethod } });
  await wallet.post("debits", "5");
  await app.work();
  expect(await wallet.topUps()).toMatchObject([{ status: atFirst }]);
  app.clock.advance(MINUTE_MS);
  await app.work();
  expect([await wallet.topUps(), (await wallet.read()).balance]).toMatchObject([
    [{ status: atLast }],
    atLast === "settled" ? "100.00" : "20.00",
  ]);
});
