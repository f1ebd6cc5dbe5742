import { expect, test } from "vitest";
import { startApp } from "@/testing/app";

const reason = "the old system is off";

test("a test wallet starts with money, explains a debit above its target, and its export adds up", async () => {
  const app = await startApp();
  const wallet = { reference: "a", currency: "USD", testBalance: "60" };
  expect((await app.call("POST", "/wallets", { ...wallet, mode: "live" })).status).toBe(422);
  const { id, balance } = await app.api("POST", "/wallets", { ...wallet, mode: "test", topUp: { target: "100" } });
  expect(balance).toBe("60.00");
  const debit = (amount) => app.call("POST", `/wallets/${id}/debits`, { amount }, { "idempotency-key": amount });
  expect((await debit("101")).json.message).toContain("more than the wallet's target of 100.00 USD");
  await debit("5");
  const exported = async (path) => (await app.call("GET", path)).bytes.toString();
  expect(await exported(`/wallets/${id}/entries/export`)).toMatch(
    /Opening balance 0.00 USD.*Closing balance 55.00 USD/s,
  );
  expect(await exported("/exports/ledger-journal?mode=test")).toMatch(
    /Credit wallets 60.00 USD.*Debit wallets 5.00 USD/s,
  );

  const charge = await app.api("POST", `/wallets/${id}/recurring-charges`, { reference: "line", amount: "1" });
  const ended = () => app.list(`/wallets/${id}/recurring-charges`, { ended: true });
  expect(await ended()).toEqual([]);
  await app.api("POST", `/recurring-charges/${charge.id}/end`, { reason });
  expect(await ended()).toMatchObject([{ id: charge.id }]);
});

test("top-ups are switched on for many wallets at once, and only once", async () => {
  const app = await startApp();
  const add = async (reference, more) =>
    (await app.api("POST", "/wallets", { reference, currency: "USD", mode: "test", ...more })).id;
  const topUp = { target: "100", enabled: false };
  const ids = [await add("low", { topUp }), await add("full", { topUp, testBalance: "90" }), await add("no card")];
  const switchOn = () => app.api("POST", "/wallets/switch-top-ups-on", { ids, reason });
  expect(await switchOn()).toEqual({ changed: 2, withoutPaymentMethod: 1 });
  expect(await switchOn()).toEqual({ changed: 0, withoutPaymentMethod: 1 });
  const opened = await Promise.all(ids.map((id) => app.list(`/wallets/${id}/top-ups`)));
  expect(opened).toMatchObject([[{ amount: "100.00" }], [], []]);
  expect(await app.list("/audit", { subject: ids[1], action: "wallets.switchTopUpsOn" })).toMatchObject([
    { records: [{ name: "Wallet low" }, { name: "Wallet full" }] },
  ]);
});
