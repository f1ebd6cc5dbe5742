import fc from "fast-check";
import { expect, test } from "vitest";
import { paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { anyFact } from "@/testing/any-fact";
import { startApp } from "@/testing/app";
import { derivePayment } from "./derive";

const START = Date.parse("2026-12-01T10:00:00Z");
const minute = (count) => new Date(START + count * 60_000);

/** The items in another order, some of them twice. */
const retold = (items) =>
  fc.subarray(items).chain((repeats) => {
    const all = [...items, ...repeats];
    return fc.shuffledSubarray(all, { minLength: all.length });
  });

test("a payment is a function of the set of its facts, however they contradict each other", () => {
  const cases = fc.array(anyFact, { maxLength: 10 }).chain((facts) => fc.tuple(fc.constant(facts), retold(facts)));
  fc.assert(
    fc.property(cases, ([facts, others]) => void expect(derivePayment(others)).toEqual(derivePayment(facts))),
    { seed: 20_270_103, numRuns: 3000 },
  );
});

function stripeNotifications() {
  const p = stripePayment(5000, "eur", { suffix: "1", createdAt: minute(0) });
  const made = (count) => ({ created: minute(count).getTime() / 1000 });
  return [
    ["payment_intent.created", p.intent("requires_payment_method", { latest_charge: null }), 0],
    ["payment_intent.succeeded", p.intent(), 1],
    ["charge.succeeded", p.charge(), 1],
    ["charge.updated", p.charge({ payment_intent: null }), 2],
    ["checkout.session.completed", p.session(), 1],
    ["invoice.paid", p.invoice(), 1],
    ["invoice_payment.paid", p.invoicePayment(), 1],
    ["refund.created", p.refund("a", 1000, "succeeded", made(10)), 10],
    ["charge.refunded", p.charge({ amount_refunded: 1000 }), 10],
    ["refund.created", p.refund("b", 500, "pending", { ...made(20), payment_intent: null }), 20],
    ["charge.refunded", p.charge({ amount_refunded: 1500 }), 20],
    ["refund.failed", p.refund("a", 1000, "failed", made(10)), 30],
    ["charge.dispute.created", p.dispute("needs_response", 1, 1500), 40],
    ["charge.dispute.closed", p.dispute("won", 2, 1500), 50],
  ].map(
    ([type, object, at]) =>
      () =>
        stripeEvent(type, object, { at: minute(at) }),
  );
}

const paymenticNotifications = () => [
  ...["CREATED", "PENDING", "FAILED", "EXPIRED", "PAID"].map(
    (status, at) => () => paymenticTransaction("T", status, "40.00", { commission: "0.50" }, { at: minute(at) }),
  ),
  ...[
    ["A", "PENDING"],
    ["A", "DONE"],
    ["B", "DONE"],
    ["C", "REJECTED"],
  ].map(
    ([id, status], at) =>
      () =>
        paymenticRefund("T", id, status, "25.00", { at: minute(10 + at) }),
  ),
];

test.each([
  ["stripe", stripeNotifications()],
  ["paymentic", paymenticNotifications()],
])("%s: any order, repeats and batching give the same books", async (provider, notifications) => {
  const app = await startApp();

  async function booksAfter(batches) {
    const source = await app.addSource(provider);
    for (const batch of batches) await app.deliver(source, ...batch.map((make) => make()));
    const payments = await app.sql`
      select external_id, status, currency, amount, received, refunded, disputed, fees::text, reference from payments
      where source_id = ${source.id} and status is not null and merged_into is null order by 1`;
    const ledger = await app.sql`
      select kind, currency, sum(case when reversal then -amount else amount end) as net from transfers
      where source_id = ${source.id} group by 1, 2 having sum(case when reversal then -amount else amount end) <> 0 order by 1, 2`;
    const open =
      await app.sql`select kind from exceptions where source_id = ${source.id} and status = 'open' order by 1`;
    const [{ waits }] =
      await app.sql`select bool_or(state = 'waiting') as waits from notifications where source_id = ${source.id}`;
    return { payments: [...payments], ledger: [...ledger], open: [...open], waits };
  }

  const cases = fc
    .subarray(notifications, { minLength: 2 })
    .chain((told) => fc.tuple(fc.constant(told), retold(told), fc.integer({ min: 1, max: 4 })));
  await fc.assert(
    fc.asyncProperty(cases, async ([told, shuffled, size]) => {
      const batches = Array.from({ length: Math.ceil(shuffled.length / size) }, (_, at) =>
        shuffled.slice(at * size, (at + 1) * size),
      );
      expect(await booksAfter(batches)).toEqual(await booksAfter([told]));
    }),
    { seed: 20_270_103, numRuns: 30 },
  );
});
