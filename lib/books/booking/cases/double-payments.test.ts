import { expect, test } from "vitest";
import { bookBatch } from "@/lib/intake/inbox/book-batch";
import { readUnclaimed } from "@/lib/intake/inbox/claim";
import { transaction } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { paymenticPaid, paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { startApp } from "@/testing/app";
import { caseNews, openWork } from "@/testing/cases";
import { addInvoice, GROUNDS, openExceptions } from "@/testing/exceptions";
import { addEndpoint } from "@/testing/outbox";
import { addWallet } from "@/testing/wallets";

const NOW = "2027-03-01T10:00:00Z";
const paidFor = (externalReferenceId, amount = "199.00", fields = {}) =>
  paymenticPaid(amount, { externalReferenceId, ...fields });

test("only the same reference, amount, currency and mode within a day make a double, at any provider", async () => {
  const app = await startApp({ now: NOW });
  const [shop, cards] = [await app.addSource(), await app.addSource("stripe")];
  const endpoint = await addEndpoint(app);
  await app.deliver(await app.addSource("paymentic", { mode: "test" }), paidFor("A"));
  await app.deliver(shop, paidFor("A"), paidFor("A", "20.00"), paidFor("A", "199.00", { currency: "EUR" }));
  await app.deliver(shop, paidFor("B"), paidFor("C"), paymenticPaid(), paymenticPaid());
  app.clock.advance(DAY_MS - HOUR_MS);
  expect(await openWork(app)).toEqual([]);

  // Its reference comes after its money.
  const payment = stripePayment(19900, "pln");
  await app.deliver(cards, stripeEvent("payment_intent.succeeded", payment.intent()));
  expect(await openWork(app)).toEqual([]);
  await app.deliver(
    cards,
    stripeEvent("checkout.session.completed", payment.session("paid", { client_reference_id: "B" })),
  );
  app.clock.advance(2 * HOUR_MS);
  await app.deliver(shop, paidFor("C"));
  expect(await openWork(app)).toEqual(["paid_twice 199.00"]);
  const [first] = await app.list("/payments", { source: shop.slug, reference: "B" });
  expect(await openExceptions(app)).toMatchObject([{ source: cards.slug, link: `/payments/${first.id}` }]);
  expect(await caseNews(endpoint)).toEqual(["double_payment.found"]);

  await app.api("PATCH", `/sources/${shop.slug}`, { referencesRepeat: true });
  await app.deliver(shop, paidFor("D"), paidFor("D"));
  expect(await openWork(app)).toEqual([]);
});

test("of three payments each refund ends one exception, and a refund that fails brings it back", async () => {
  const app = await startApp({ now: NOW });
  const [source, endpoint] = [await app.addSource(), await addEndpoint(app)];
  for (const id of ["T1", "T2", "T3"]) {
    app.clock.advance(HOUR_MS);
    await app.deliver(source, paymenticTransaction(id, "PAID", "100.00", { externalReferenceId: "A" }));
  }
  expect(await openWork(app)).toEqual(["paid_twice 100.00", "paid_twice 100.00"]);
  await app.deliver(source, paymenticRefund("T1", "R1", "DONE", "100.00"));
  await app.deliver(source, paymenticRefund("T2", "R2", "DONE", "30.00"));
  expect(await openWork(app)).toEqual(["paid_twice 70.00"]);
  await app.deliver(source, paymenticRefund("T3", "R3", "DONE", "100.00"));
  expect(await openWork(app)).toEqual([]);
  expect(await caseNews(endpoint)).toEqual(["double_payment.found", "double_payment.found"]);
  await app.deliver(source, paymenticRefund("T3", "R3", "REJECTED", "100.00"));
  expect(await openWork(app)).toEqual(["paid_twice 70.00", "refund_failed 100.00"]);
});

test("an invoice or a wallet that comes to expect it ends it, and one that a person closed stays so", async () => {
  const app = await startApp({ now: NOW });
  const source = await app.addSource();
  await addInvoice(app, "halves", "398.00");
  await addInvoice(app, "overpaid", "199.00");
  const references = ["halves", "overpaid", "late", "credited", "meant"];
  await app.deliver(source, ...[...references, ...references].map((reference) => paidFor(reference)));
  expect(await openWork(app)).toEqual(["invoice_overpaid 199.00", ...Array(3).fill("paid_twice 199.00")]);
  const about = async (reference) =>
    (await openExceptions(app, { kind: "paid_twice" })).find(({ cause }) => cause.startsWith(reference));

  await addInvoice(app, "late", "398.00");
  const [credited, wallet] = [await about("credited"), await addWallet(app, undefined, { currency: "PLN" })];
  const credit = { walletId: wallet.id, exceptionId: credited.id, ...GROUNDS };
  await app.api("POST", `/payments/${credited.paymentId}/credit-wallet`, credit);
  await app.api("POST", `/exceptions/${(await about("meant")).id}/close`, { resolution: "accepted", ...GROUNDS });
  app.clock.advance(HOUR_MS);
  await app.deliver(source, paidFor("meant", "5.00"));
  expect(await openWork(app)).toEqual(["invoice_overpaid 199.00"]);
});

test("two workers that book the two payments at the same moment cannot miss each other", async () => {
  const app = await startApp({ now: NOW });
  const source = await app.addSource();
  for (const notification of [paidFor("A"), paidFor("A")]) await app.send(source, notification);
  const batch = await readUnclaimed(
    app.ctx,
    (await app.list("/notifications")).map(({ id }) => id),
  );
  await transaction(app.newContext(), async (slow) => {
    await bookBatch(slow, batch.slice(0, 1));
    await transaction(app.ctx, (quick) => bookBatch(quick, batch.slice(1)));
    expect(await openWork(app)).toEqual([]);
  });
  expect(await openWork(app)).toEqual(["paid_twice 199.00"]);
});
