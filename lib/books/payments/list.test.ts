import { expect, test } from "vitest";
import {
  newRefundId,
  newTransactionId,
  paymenticPaid,
  paymenticRefund,
  paymenticTransaction,
} from "@/lib/providers/paymentic/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { startApp } from "@/testing/app";

test("payments page by source and status, without one of which only a refund is known", async () => {
  const app = await startApp();
  const [first, second] = [await app.addSource(), await app.addSource()];
  for (const source of [first, second, first])
    await app.deliver(
      source,
      paymenticPaid("1.00"),
      paymenticTransaction(newTransactionId(), "PENDING", "2.00"),
      paymenticRefund(newTransactionId(), newRefundId(), "DONE", "1.00"),
    );
  const all = await app.list("/payments");
  expect(all).toHaveLength(6);
  expect(await app.list("/payments", { limit: "1" })).toEqual(all);
  expect(await app.list("/payments", { source: first.slug, status: "paid", limit: "1" })).toEqual(
    all.filter((row) => row.source === first.slug && row.status === "paid"),
  );
  expect(await app.list("/payments", { q: "2", status: "pending", source: second.slug })).toContainEqual(
    all.find((row) => row.source === second.slug && row.status === "pending"),
  );
});

test("a payment is found by any of its names, and shows its transfers; a viewer sees no email", async () => {
  const app = await startApp();
  const source = await app.addSource("stripe");
  const payment = stripePayment(2500, "usd", { metadata: { reference: "INV-9" } });
  const charge = payment.charge({ billing_details: { email: "ada@example.com" } });
  await app.deliver(
    source,
    stripeEvent("charge.succeeded", charge),
    stripeEvent("payment_intent.succeeded", stripePayment(100).intent()),
  );
  await app.deliver(source, stripeEvent("refund.created", payment.refund("a", 1000)));

  const [{ id }] = await app.list("/payments", { q: payment.id });
  for (const q of [id, charge.id, payment.refund("a", 1000).id, "INV-", "Ada@example.com", "25.00"])
    expect(
      (await app.list("/payments", { q })).map((row) => row.id),
      q,
    ).toEqual([id]);
  expect(await app.api("GET", `/payments/${id}`)).toMatchObject({
    email: "ada@example.com",
    refunded: "10.00",
    transfers: [
      { kind: "payment", amount: "25.00" },
      { kind: "refund", amount: "10.00" },
    ],
  });
  expect(await app.list("/notifications", { payment: id })).toHaveLength(2);
  expect((await (await app.addPerson("viewer")).api("GET", `/payments/${id}`)).email).toBeNull();
});

test("a range of dates takes payments by the provider's time, and pages through those of one instant", async () => {
  const app = await startApp();
  const [first, second] = [await app.addSource(), await app.addSource()];
  const told = (id, at, status = "PAID") => paymenticTransaction(id, status, "1.00", {}, { at: new Date(at) });
  const [from, noon, to] = ["2026-10-24T22:00:00Z", "2026-10-25T11:00:00Z", "2026-10-25T23:00:00Z"];
  await app.deliver(first, told("A", noon), told("B", noon, "PENDING"), told("late", to), told("D", from));
  await app.deliver(second, told("C", noon), told("D2", "2026-10-01T00:00:00Z", "PENDING"), told("D2", from));
  const ids = async (filter) =>
    (await app.list("/payments", { from, to, limit: "1", ...filter })).map(({ externalId }) => externalId);
  expect(await ids()).toEqual(["C", "B", "A", "D2", "D"]);
  expect(await ids({ source: first.slug, status: "paid" })).toEqual(["A", "D"]);
  expect(await ids({ q: "D" })).toEqual(["D2", "D"]);
});
