import { expect, test } from "vitest";
import { startDeciding } from "@/testing/decisions";
import { historyOf } from "@/testing/exceptions";
import { row } from "@/testing/reconciliation";

test("the adjustment of a missing payment goes in the commit that books the payment", async () => {
  const app = await startDeciding();
  await app.statement(row("T", "500.00"));
  const [exception] = await app.open();
  await app.adjust();
  expect([await app.balanceOf("provider_balance"), await app.raised()]).toEqual(["500", []]);

  await app.pay("T", "500.00");
  expect([await app.balanceOf("provider_balance"), await app.balanceOf("adjustments")]).toEqual(["500", "0"]);
  expect(await app.decisions()).toMatchObject([{ status: "lapsed", amount: "500.00", standing: "0.00" }]);
  expect((await historyOf(app, exception.id)).at(-1).note).toContain("so it was taken back");
  expect((await app.tried(`/decisions/${(await app.decisions())[0].id}/reverse`)).status).toBe(409);
  await app.settle();
  expect(await app.raised()).toEqual([]);
  await app.expectProof();
});

test("a notification that explains a part shrinks the adjustment, and one that overshoots reopens the gap", async () => {
  const app = await startDeciding();
  await app.statement(row("A", "500.00"), row("B", "500.00"));
  await app.adjust();
  await app.adjust();
  await app.pay("A", "300.00");
  await app.pay("B", "600.00");
  expect([await app.balanceOf("provider_balance"), await app.raised()]).toEqual(["1100", ["gap 100.00"]]);
  await app.expectProof();
});

test("a write-off goes when a later file lists the payment, and shrinks with a refund before that", async () => {
  const app = await startDeciding();
  await app.pay("A", "10.00");
  await app.pay("B", "70.00");
  await app.statement(row("A"));
  await app.adjust({ kind: "write_off" });
  await app.refund("B", "30.00");
  expect([await app.balanceOf("provider_balance"), await app.balanceOf("write_offs")]).toEqual(["10", "40"]);

  await app.statement(row("A"), row("B", "70.00"));
  expect([await app.balanceOf("provider_balance"), await app.balanceOf("write_offs")]).toEqual(["50", "0"]);
  expect(await app.raised()).toEqual([]);
  await app.expectProof();
});

test("an adjustment follows corrected files, and the same file again leaves it alone", async () => {
  const app = await startDeciding();
  await app.pay("T", "100.00");
  await app.statement(row("T", "120.00"));
  await app.adjust();
  const books = async () => [await app.balanceOf("provider_balance"), await app.raised()];
  await app.statement(row("T", "120.00"));
  expect(await books()).toEqual(["120", []]);
  await app.statement(row("T", "115.00"));
  expect(await books()).toEqual(["115", []]);
  const { gaps } = await app.statement(row("T", "125.00"));
  expect(await books()).toEqual(["115", ["gap 10.00"]]);
  await app.apply(...gaps);
  expect(await books()).toEqual(["125", []]);
  await app.expectProof();
});

test("a later refund does not disturb the adjustment of an amount", async () => {
  const app = await startDeciding();
  await app.pay("T", "100.00");
  await app.statement(row("T", "80.00"));
  await app.adjust();
  await app.refund("T", "30.00");
  expect([await app.balanceOf("provider_balance"), await app.raised()]).toEqual(["50", []]);
});

test("only what fits the difference can be entered; a part leaves the rest open, and a reversal all of it", async () => {
  const app = await startDeciding();
  await app.statement(row("T", "500.00"));
  const [{ id }] = await app.open();
  const difference = { account: "provider_balance", side: "debit", amount: "500.00", currency: "PLN" };
  expect((await app.api("GET", `/exceptions/${id}`)).difference).toEqual(difference);
  for (const [field, value] of Object.entries({
    currency: "EUR",
    side: "credit",
    account: "revenue",
    kind: "write_off",
    amount: "500.01",
  })) {
    const { json } = await app.tried(`/exceptions/${id}/adjust`, { kind: "adjustment", [field]: value });
    expect(json.message).toMatch(new RegExp(`^${field}: `));
  }

  await app.adjust({ amount: "1.00" });
  expect(await app.raised()).toEqual(["gap 499.00"]);
  await app.adjust();
  expect(await app.raised()).toEqual([]);
  await app.reverse();
  expect([await app.balanceOf("provider_balance"), await app.raised()]).toEqual(["1", ["gap 499.00"]]);
  expect(await app.list("/gaps", { status: "open" })).toHaveLength(1);
  await app.expectProof();
});

test("an adjustment and its payment that come at one moment count once", async () => {
  const app = await startDeciding();
  const ids = ["A", "B", "C", "D", "E", "F"];
  const { gaps } = await app.statement(...ids.map((id) => row(id, "100.00")));
  await Promise.all(
    gaps.flatMap(({ externalId, exception }) => [
      app.tried(`/exceptions/${exception.id}/adjust`, { kind: "adjustment" }),
      app.pay(externalId, "100.00"),
      app.tried(`/exceptions/${exception.id}/adjust`, { kind: "adjustment" }),
    ]),
  );
  await app.settle();
  expect([await app.balanceOf("provider_balance"), await app.raised()]).toEqual(["600", []]);
});

test("the write-off of an excess refund follows it, and invalid data has nothing to write off", async () => {
  const app = await startDeciding();
  await app.pay("T", "10.00");
  await app.refund("T", "14.00");
  await app.adjust({ kind: "write_off" });
  expect([await app.balanceOf("collections"), await app.raised()]).toEqual(["0", []]);
  await app.refund("T", "1.00");
  expect([await app.balanceOf("collections"), await app.raised()]).toEqual(["1", ["over_refunded 1.00"]]);
  await app.apply(...(await app.statement(row("T", "15.00"))).gaps);
  expect([await app.balanceOf("write_offs"), await app.raised()]).toEqual(["0", []]);

  await app.pay("U", "thirty");
  const [{ id }] = await app.open();
  expect((await app.tried(`/exceptions/${id}/adjust`, { kind: "write_off", amount: "33.00" })).status).toBe(422);
  await app.expectProof();
});

test("an acceptance is a decision: it can be reversed, and lapses when the difference changes", async () => {
  const app = await startDeciding();
  await app.pay("T", "100.00");
  const accept = () => app.decide("/gaps/accept", { status: "open" });
  await app.statement(row("T", "101.00"));
  await accept();
  await app.reverse();
  expect(await app.raised()).toEqual(["gap 1.00"]);
  app.clock.advance(1000);
  await accept();
  await app.statement(row("T", "150.00"));
  expect(await app.decisions()).toMatchObject([
    { kind: "acceptance", status: "lapsed", amount: "1.00" },
    { kind: "acceptance", status: "reversed" },
  ]);
});
