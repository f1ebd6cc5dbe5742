import { expect, test } from "vitest";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { mollieCall, molliePart, molliePayment } from "@/lib/providers/mollie/samples";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { paypalPayment } from "@/lib/providers/paypal/sample-objects";
import { paypalEvent } from "@/lib/providers/paypal/samples";
import { payuOrder } from "@/lib/providers/payu/samples";
import {
  paymentNotification,
  przelewy24Refund,
  przelewy24Transaction,
  refundNotification,
} from "@/lib/providers/przelewy24/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { openWork } from "@/testing/cases";
import { connectSource } from "@/testing/fake-account";
import { acknowledge, addEndpoint } from "@/testing/outbox";
import { NOON, notified, NOW, startReconciling, transactionAt } from "@/testing/reconciliation";
import { storyOf } from "@/testing/story";

const [noon, now] = [new Date(NOON), new Date(NOW)];
const minutesAgo = (minutes) => later(now, -minutes * MINUTE_MS);

test("nobody is told that no money has arrived while a gap, or a request to another source, says otherwise", async () => {
  const app = await startReconciling();
  await addEndpoint(app, acknowledge, { name: "Help desk", types: ["exception.opened"] });
  const order = (externalReferenceId) => ({ externalReferenceId });
  const shop = await app.addPulledSource([transactionAt("OWN", order("Z-1")), transactionAt("LOST", order("Z-2"))]);
  const [cards, sandbox] = [await app.addSource("stripe"), await app.addSource("paymentic", { mode: "test" })];
  await app.deliver(
    shop,
    notified("OWN", "10.00", { status: "PENDING", ...order("Z-1") }),
    paymenticPaid("ten", order("Z-3")),
  );
  await app.send({ ...shop, secret: "another" }, paymenticPaid("10.00", order("Z-4")));
  await app.deliver(sandbox, paymenticPaid("ten", order("Z-5")));
  for (const reference of ["Z-2", "Z-3", "Z-4", "Z-5"]) {
    const intent = stripePayment(1000, "pln", { metadata: { reference } }).intent("requires_payment_method");
    await app.deliver(cards, stripeEvent("payment_intent.created", intent));
  }
  const { gaps, gap } = await app.reconcile(shop);

  for (const [reference, answer, line] of [
    ["Z-1", "No money is booked, but the provider's records differ:", { page: `/gaps/${gap("OWN").id}` }],
    ["Z-2", "No money is booked, but a provider's records have another", { page: `/gaps/${gap("LOST").id}` }],
    ["Z-3", "No money is booked, but a notification about it needs a person", { kind: "invalid" }],
    ["Z-4", "No money is booked, but a request", { page: `/rejections?source=${shop.slug}` }],
    ["Z-5", "No money has arrived.", { kind: "pending" }],
  ]) {
    const { summary, lines } = await storyOf(app, reference);
    expect(summary.text).toContain(answer);
    expect(JSON.stringify(lines)).not.toContain("Help desk");
    expect(lines).toContainEqual(expect.objectContaining(line));
    expect((await app.api("GET", `/search?q=${reference}`)).data[0].detail).toContain(answer);
  }
  expect((await app.api("GET", "/search?q=Z-2")).data).toContainEqual(
    expect.objectContaining({ kind: "gap", detail: expect.stringContaining("Its reference is Z-2.") }),
  );
  await addEndpoint(app, acknowledge, { name: "Shop", paused: true });
  await app.apply(...gaps);
  const { summary, lines } = await storyOf(app, "Z-1");
  expect(summary.text).toMatch(/^Arrived and booked\. .*a message is waiting for Shop\.$/);
  expect(lines).toContainEqual(expect.objectContaining({ kind: "not_told", detail: "The endpoint is paused." }));
});

/** Each gives the notifications of a payment of 50.00, and of what befalls it. `keep` puts objects on record. */
const PROVIDERS = {
  paypal() {
    const payment = paypalPayment(5000, "EUR", { at: noon });
    const refund = (id, status, at) => payment.refund(id, 2000, at, { status });
    const dispute = (fields?) => payment.dispute("PP-D-1", minutesAgo(10), fields);
    return {
      paid: () => paypalEvent("PAYMENT.CAPTURE.COMPLETED", payment.capture()),
      failed: () => paypalEvent("PAYMENT.REFUND.FAILED", refund("R1", "FAILED", minutesAgo(30))),
      repaid: () => paypalEvent("PAYMENT.CAPTURE.REFUNDED", refund("R2", "COMPLETED", now)),
      disputed: () => paypalEvent("CUSTOMER.DISPUTE.CREATED", dispute({ size: 3000 })),
      won: () =>
        paypalEvent(
          "CUSTOMER.DISPUTE.RESOLVED",
          dispute({ size: 3000, outcome: "RESOLVED_SELLER_FAVOUR", updatedAt: now }),
        ),
    };
  },
  payu() {
    const order = payuOrder(5000, "PLN", { at: noon });
    return {
      paid: () => order.notification("COMPLETED"),
      failed: () => order.refundNotification("1", 2000, "CANCELED", minutesAgo(30)),
      repaid: () => order.refundNotification("2", 2000, "FINALIZED", now),
    };
  },
  mollie(keep) {
    const payment = keep(molliePayment("50.00", {}, noon));
    const told = (part) => mollieCall(payment, keep(part));
    const chargeback = molliePart("chargeback", payment, "30.00", {}, minutesAgo(10));
    return {
      paid: () => mollieCall(payment),
      failed: () => told(molliePart("refund", payment, "20.00", { status: "failed" }, minutesAgo(30))),
      repaid: () => told(molliePart("refund", payment, "20.00", { status: "refunded" }, later(now, 3 * MINUTE_MS))),
      disputed: () => told(chargeback),
      won: () => mollieCall(payment, Object.assign(chargeback, { reversedAt: NOW })),
    };
  },
  przelewy24(keep) {
    const transaction = keep(przelewy24Transaction(5000, {}, noon));
    return {
      paid: () => paymentNotification(transaction),
      failed: () => refundNotification(przelewy24Refund(transaction, 2000, { status: 4 }, minutesAgo(30))),
      repaid: () => refundNotification(przelewy24Refund(transaction, 2000, {}, now)),
    };
  },
};

test("each provider's failed refunds and disputes are raised, ended and told", async () => {
  const app = await startReconciling();
  for (const [provider, play] of Object.entries(PROVIDERS)) {
    app.clock.set(NOW);
    const { source, account, address } = await connectSource(app, provider);
    const { paid, failed, repaid, disputed, won } = play((object) => (account.objects.push(object), object));
    async function after(notification, work, answer) {
      app.clock.advance(MINUTE_MS);
      await app.deliver(source, address(notification()));
      const [{ id }] = await app.list("/payments", { source: source.slug });
      const { summary } = await storyOf(app, id);
      expect([provider, await openWork(app, { source: source.slug }), summary]).toEqual([
        provider,
        work,
        { text: expect.stringMatching(answer), tone: work.length > 0 ? "danger" : "success" },
      ]);
    }
    await after(paid, [], /^Arrived and booked\./);
    await after(failed, ["refund_failed 20.00"], /booked, a refund failed\./);
    await after(repaid, [], /20.00 ... refunded, an earlier refund failed\./);
    if (!disputed) continue;
    await after(disputed, ["dispute 30.00"], /a dispute is open|30.00 EUR disputed/);
    await after(won, [], /refund failed\./);
  }
});
