import { expect, test } from "vitest";
import { postedAs } from "@/testing/exceptions";
import { startInWarsaw } from "@/testing/months";

const PAYOUT = {
  source: "shop",
  amount: "80.00",
  currency: "PLN",
  day: "2026-12-31",
  reference: "BANK-1",
  reason: "Seen",
};

async function start() {
  const app = await startInWarsaw("2027-01-04T09:00:00Z");
  await app.addSource("paymentic", { slug: "shop" });
  return { app, record: (fields = {}) => app.call("POST", "/ledger/transfers", { ...PAYOUT, ...fields }) };
}

test("a payout moves nothing until a second person approves, and its reference is taken once", async () => {
  const { app, record } = await start();
  const controller = await app.addPerson("finance");
  const { proposalId, status } = (await record()).json;
  expect([status, await postedAs(app, "payout"), (await record()).json.proposalId]).toEqual([
    "pending",
    [],
    proposalId,
  ]);
  await controller.api("POST", `/approvals/${proposalId}/approve`, {});
  expect((await record({ reference: "bank-1" })).json.message).toMatch(/^reference: .* booked already/);
  expect(await postedAs(app, "payout")).toEqual(["bank>provider_balance 80"]);
});

test("an opening balance adds, a fee takes, and a negative amount undoes", async () => {
  const { app, record } = await start();
  await record({ kind: "opening_balance", amount: "500", day: "2026-11-30" });
  await record({ kind: "fee", amount: "3" });
  await record();
  await record({ amount: "-80", reference: "BANK-1 returned" });
  expect(await app.list("/months/2026-12/provider-balances")).toMatchObject([
    { opening: "500.00", fees: "3.00", payouts: "0.00", closing: "497.00" },
  ]);
});

test("a preview for a closed month shows the first open day", async () => {
  const { app, record } = await start();
  await app.api("POST", "/months/2026-12/close", { signedAs: "A Controller" });
  expect((await record({ preview: true })).json.effect).toMatchObject([{ effectiveAt: "2026-12-31T23:00:00.000Z" }]);
  expect(await postedAs(app, "payout")).toEqual([]);
});

test("bad entries are refused by field, and so is a payout that the provider will report", async () => {
  const { app, record } = await start();
  await app.addSource("stripe", { slug: "stripe" });
  for (const fields of [
    { source: "stripe" },
    { amount: "0" },
    { amount: "1,5" },
    { day: "2027-01-05" },
    { day: "2026-02-30" },
  ])
    expect((await record(fields)).json.message).toMatch(new RegExp(`^${Object.keys(fields)[0]}: `));
  expect(await postedAs(app, "payout")).toEqual([]);
});
