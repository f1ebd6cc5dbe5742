// Two records of one payment differ from the books by the same money.
import { expect, test } from "vitest";
import { paymenticRefund } from "@/lib/providers/paymentic/samples";
import {
  paymentNotification,
  przelewy24Refund,
  przelewy24Transaction,
  refundNotification,
} from "@/lib/providers/przelewy24/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { verify } from "@/lib/oversight/verification/run";
import { startDeciding } from "@/testing/decisions";
import { connectSource } from "@/testing/fake-account";
import { serve } from "@/testing/loopback";
import { csv, HEADER, NOON, notified, row, transactionAt } from "@/testing/reconciliation";
import { stripeApi } from "@/tools/fake-providers/stripe-api";

const at = new Date(NOON);
const NEXT_DAY = { from: "2026-12-02", to: "2026-12-03" };
const refundRow = (id) => csv(row(id, "-30.00", { at: "2026-12-02T00:10:00Z" }));

async function start() {
  const app = await startDeciding();
  const gaps = (source) => app.list("/gaps", { source: source.slug, status: "open" });
  return {
    ...app,
    gaps,
    atRisk: async (source) => (await gaps(source)).map(({ kind, amount }) => `${kind} ${amount}`).sort(),
    adjustGap: ({ exception }) => app.tried(`/exceptions/${exception.id}/adjust`, { kind: "adjustment" }),
    balance: async () => Number(await app.balanceOf("provider_balance")),
  };
}

test.for([
  ["pull file", "adjust"],
  ["file pull", "adjust"],
  ["pull file", "apply"],
])("a fee that two records correct is counted once: %s, %s", async ([order, how]) => {
  const app = await start();
  const source = await app.addPulledSource([transactionAt("A", { amount: "195.00", commission: "3.00" })]);
  await app.deliver(source, notified("A", "200.00", { commission: "1.00" }));
  for (const step of order.split(" "))
    await app.reconcile(source, step === "file" ? `${HEADER},fee\n${row("A", "200.00")},3.00` : undefined);
  expect(await app.atRisk(source)).toEqual(["amount_differs 7.00"]);
  const [gap] = await app.gaps(source);
  await (how === "apply" ? app.apply(gap) : app.adjustGap(gap));
  await app.settle();
  expect([await app.balance(), await app.atRisk(source)]).toEqual([192, []]);
  await app.expectProof();
});

test("a fee that a pull's gap holds is left out of a file's gap about a refund", async () => {
  const app = await start();
  const source = await app.addPulledSource([transactionAt("A", { amount: "200.00", commission: "3.00" })]);
  await app.deliver(source, notified("A", "200.00", { commission: "1.00" }));
  await app.reconcile(source);
  await app.reconcile(source, `${HEADER},fee,refunded\n${row("A", "200.00")},3.00,30.00`);
  expect(await app.atRisk(source)).toEqual(["fee_differs 2.00", "refund_differs 30.00"]);
  for (const gap of await app.gaps(source)) await app.adjustGap(gap);
  await app.settle();
  expect([await app.balance(), await app.atRisk(source)]).toEqual([167, []]);
  await app.expectProof();
});

test.for([
  ["refund_differs", "missing_at_provider", 170],
  ["missing_at_provider", "refund_differs", 0],
  ["status_differs", "missing_at_provider", 0],
] as const)("once %s is adjusted, %s of the same payment cannot be", async ([first, second, balance]) => {
  const app = await start();
  const source = await app.addPulledSource([transactionAt("A", { amount: "200.00", status: "FAILED", paidAt: null })]);
  await app.deliver(source, notified("A", "200.00"));
  await (first === "status_differs" ? app.reconcile(source) : app.reconcile(source, refundRow("A"), NEXT_DAY));
  await app.reconcile(source, csv(row("B", "1.00", { status: "pending" })));
  const gaps = await app.gaps(source);
  const [one, other] = [first, second].map((kind) => gaps.find((gap) => gap.kind === kind));
  await app.adjustGap(one);
  const { status } = await app.adjustGap(other);
  expect([status, await app.balance()]).toEqual([409, balance]);
  await app.reverse();
  expect((await app.adjustGap(other)).status).toBeLessThan(300);
  await app.expectProof();
});

test.for(["open", "adjusted"])(
  "a file does not count again the refund of a pull's %s gap from 0.1.0",
  async (state) => {
    const app = await start();
    const p = stripePayment(20000, "pln", { createdAt: at });
    const objects = [p.intent(), p.charge({ amount_refunded: 3000 }), p.refund("lost", 3000)];
    const api = { baseUrl: await serve(stripeApi(objects).listener), key: "sk_live_sample" };
    const source = await app.addSource("stripe", { api });
    await app.deliver(source, stripeEvent("payment_intent.succeeded", p.intent(), { at }));
    await app.reconcile(source);
    // As the upgrade leaves it.
    await app.sql`update gaps set claims = null`;
    if (state === "adjusted") await app.adjustGap((await app.gaps(source))[0]);
    await app.reconcile(source, refundRow(p.id), NEXT_DAY);
    expect(await app.atRisk(source)).toEqual(state === "open" ? ["refund_differs 30.00"] : []);
    for (const gap of await app.gaps(source)) await app.adjustGap(gap);
    expect(await app.balance()).toBe(170);
    await app.deliver(source, stripeEvent("refund.created", p.refund("lost", 3000), { at: app.clock.now() }));
    await app.settle();
    expect([await app.balance(), await app.atRisk(source)]).toEqual([170, []]);
    await app.expectProof();
  },
);

test("Przelewy24: a missing refund's adjustment outlasts a new refund, and ends with its own", async () => {
  const app = await start();
  const { source, account } = await connectSource(app, "przelewy24", {});
  const payment = przelewy24Transaction(20000, {}, at);
  account.objects.push(payment);
  await app.deliver(source, paymentNotification(payment));
  await app.reconcile(source, refundRow(payment.id), NEXT_DAY);
  expect(await app.atRisk(source)).toEqual(["refund_differs 30.00"]);
  await app.adjustGap((await app.gaps(source))[0]);
  for (const grosze of [1000, 3000]) {
    app.clock.advance(60_000);
    await app.deliver(source, refundNotification(przelewy24Refund(payment, grosze, {}, app.clock.now())));
    await app.settle();
    expect([await app.balance(), await app.atRisk(source)], `${grosze}`).toEqual([160, []]);
  }
  await app.expectProof();
});

test("a failed payment that a file lists twice is no gap, and so cannot be adjusted into money", async () => {
  const app = await start();
  await app.deliver(app.source, notified("KNOWN", "160.00", { status: "FAILED" }));
  const failed = ["KNOWN", "UNKNOWN"].map((id) => row(id, "160.00", { status: "failed" }));
  const { status, found } = await app.statement(...failed, ...failed, row("PAID"), row("PAID"));
  expect([status, found.filter((gap) => gap.startsWith("listed_twice"))]).toEqual(["done", ["listed_twice PAID"]]);
});

test("verify holds a refund's adjustment to its gap until the payment's refunds change", async () => {
  const app = await start();
  await app.pay("A", "200.00");
  await app.reconcile(app.source, refundRow("A"), NEXT_DAY);
  await app.adjust({ amount: "20.00" });
  app.clock.advance(60_000);
  await app.deliver(app.source, notified("A", "200.00", { at: "2026-12-01T12:05:00Z" }));
  await app.expectProof();
  await app.sql`update exceptions set amount = 1 where kind = 'gap'`;
  const { results } = await verify(app.ctx, undefined, { rests: false });
  expect(JSON.stringify(results.flatMap(({ findings }) => findings))).toContain("unexplained");
  await app.deliver(app.source, paymenticRefund("A", "R", "DONE", "30.00", { at: app.clock.now() }));
  await app.settle();
  await app.expectProof();
});
