import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { startApp } from "@/testing/app";
import {
  addWallet,
  collectMessages,
  expectWalletsToAddUp,
  startWithProcessor,
  TOP_UP,
  walletClient,
} from "@/testing/wallets";
import { tendWallets } from "./duties";

const addCharge = (app, wallet, fields) =>
  app.call("POST", `${wallet.path}/recurring-charges`, { reference: "+15555550100", amount: "10", ...fields });
const postedDays = async (wallet) =>
  (await wallet.entries()).filter(({ kind }) => kind === "recurring_charge").map(({ reason }) => reason.slice(-10));

test("each period is posted once, on the last day of a short month, however long and many the workers", async () => {
  const app = await startApp({ now: "2027-12-31T10:00:00Z" });
  const wallet = await addWallet(app, "100");
  await addCharge(app, wallet);
  expect((await addCharge(app, wallet)).status).toBe(409);
  app.clock.set("2028-04-30T00:00:00Z");
  await Promise.all([app.ctx, app.newContext(), app.newContext()].map(tendWallets));
  await app.work();
  expect(await postedDays(wallet)).toEqual(["2027-12-31", "2028-01-31", "2028-02-29", "2028-03-31", "2028-04-30"]);
  await expectWalletsToAddUp(app.sql);
});

test("a day starts in the company's time zone, and an ended charge posts no more", async () => {
  const app = await startApp({ now: "2027-01-10T00:00:00Z" });
  await app.sql`update company set time_zone = 'Europe/Warsaw'`;
  const wallet = await addWallet(app, "100");
  const { json: charge } = await addCharge(app, wallet, { nextDueOn: "2027-02-01" });
  app.clock.set("2027-01-31T22:59:59Z");
  await app.work();
  expect(await postedDays(wallet)).toEqual([]);
  app.clock.advance(1000);
  await app.work();
  expect(await postedDays(wallet)).toEqual(["2027-02-01"]);
  await app.api("POST", `/recurring-charges/${charge.id}/end`, {});
  app.clock.advance(90 * DAY_MS);
  await app.work();
  expect(await postedDays(wallet)).toEqual(["2027-02-01"]);
});

test("the top-up looks ahead, so a charge larger than the target is not interrupted", async () => {
  const { app, newWallet } = await startWithProcessor();
  const wallet = await newWallet("50");
  await addCharge(app, wallet, { amount: "150", nextDueOn: "2027-03-20" });
  app.clock.set("2027-03-16T23:00:00Z");
  await app.work();
  expect(await wallet.topUps()).toEqual([]);
  for (const day of ["17", "20"]) {
    app.clock.set(`2027-03-${day}T00:00:00Z`);
    await app.work();
  }
  expect(await wallet.topUps()).toMatchObject([{ amount: "200.00", status: "settled" }]);
  expect(await wallet.read()).toMatchObject({ balance: "100.00", state: "ok" });
});

test("the days of grace count for the grace that is running", async () => {
  const app = await startApp({ now: "2027-01-10T00:00:00Z" });
  const wallet = await addWallet(app, "5");
  await addCharge(app, wallet);
  const allow = (graceDays) => app.api("PATCH", wallet.path, { graceDays });
  const after = async (days) => {
    app.clock.advance(days * DAY_MS);
    await app.work();
    return (await wallet.read()).state;
  };
  expect(await allow(12)).toMatchObject({ graceEndsAt: "2027-01-22T00:00:00.000Z" });
  expect(await after(8)).toBe("grace");
  expect(await allow(3)).toMatchObject({ state: "suspended" });
  expect(await allow(10)).toMatchObject({ state: "grace", suspendedAt: null });
  expect(await wallet.exceptions()).toEqual([]);
  expect(await after(2)).toBe("suspended");
});

test("an unpaid charge starts a grace period, then a suspension, which money ends", async () => {
  const app = await startApp({ now: "2027-01-10T00:00:00Z" });
  const messages = await collectMessages(app);
  const wallet = await addWallet(app, "5");
  await addCharge(app, wallet);
  expect(await wallet.read()).toMatchObject({ state: "grace", arrears: "10.00" });
  expect((await wallet.post("debits", "1")).status).toBe(200);

  app.clock.advance(35 * DAY_MS);
  await app.work();
  for (const kind of ["debits", "holds"])
    expect((await wallet.post(kind, "1")).json).toMatchObject({ status: 402, data: { code: "suspended" } });
  expect(await wallet.exceptions()).toEqual(["wallet_suspended"]);
  await wallet.post("credits", "10");
  expect(await wallet.read()).toMatchObject({ state: "suspended", arrears: "10.00", balance: "4.00" });
  await wallet.post("credits", "7");
  expect((await wallet.post("debits", "1")).json.balance).toBe("0.00");
  expect(await wallet.exceptions()).toEqual([]);
  expect((await messages()).map(({ type }) => type)).toEqual([
    "wallet.grace_started",
    "wallet.suspended",
    "wallet.resumed",
  ]);
});

test("an import keeps balances and due dates, is all or nothing, and charges nobody until switched on", async () => {
  const { app, source, stripe } = await startWithProcessor();
  const customer = (reference, fields) => ({
    reference,
    currency: "USD",
    mode: "live",
    openingBalance: "12.5",
    topUp: { source: source.slug, ...TOP_UP },
    recurringCharges: [{ reference: "+15555550100", amount: "1", nextDueOn: "2027-04-30", dayOfMonth: 31 }],
    ...fields,
  });
  const send = (...wallets) => app.call("POST", "/wallets/import", { wallets, reason: "moving in" });
  const mistyped = customer("b", { recurringCharges: [{ reference: "n", amount: "1", nextDueOn: "2017-04-30" }] });
  expect((await send(customer("a"), mistyped)).json.message).toMatch(/^Wallet b: nextDueOn/);
  expect((await send(customer("a"), customer("a"))).status).toBe(409);
  expect(await app.list("/wallets")).toEqual([]);

  const { json } = await send(customer("a"), customer("b"), customer("owes", { openingBalance: "-3" }));
  expect(json.effect).toMatchObject([{ amount: "25.00" }, { amount: "3.00", reversal: true }]);
  const listed = await app.list("/wallets", { limit: "1" });
  expect(listed.map(({ reference, state }) => `${reference} ${state}`)).toEqual(["owes overdrawn", "a low", "b low"]);
  const wallet = walletClient(app, listed[1]);
  await wallet.post("debits", "0.5");
  await app.work();
  expect(stripe.calls).toEqual([]);

  await wallet.change({ topUp: { enabled: true } });
  await app.work();
  app.clock.set("2027-05-31T00:00:00Z");
  await app.work();
  expect([(await wallet.read()).balance, await postedDays(wallet)]).toEqual(["98.00", ["2027-04-30", "2027-05-31"]]);
  await expectWalletsToAddUp(app.sql);
});

test.each([
  [3, "2027-04-03"],
  [31, "2027-03-31"],
])("a charge with only its day of the month, %i, starts on the next such day", async (dayOfMonth, nextDueOn) => {
  const { app } = await startWithProcessor();
  const wallet = await addWallet(app, "10");
  const charge = { reference: "number", amount: "1", dayOfMonth };
  expect(await app.api("POST", `${wallet.path}/recurring-charges`, charge)).toMatchObject({ nextDueOn, dayOfMonth });
});
