// Whole lives of a payment, as endpoints with different subscriptions and API versions hear of them.
import fc from "fast-check";
import { expect, test } from "vitest";
import { BEFORE_BASIL, stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { after, bareSource, NOW } from "@/testing/providers";

const { books } = bareSource("stripe");
const p = stripePayment(10_000, "usd", { createdAt: NOW });
const created = (seconds) => ({ created: after(seconds).getTime() / 1000 });
const event = (type, object, seconds, envelope = {}) => stripeEvent(type, object, { at: after(seconds), ...envelope });

const lives = fc.record({
  captured: fc.constantFrom(10_000, 7000),
  beforeBasil: fc.boolean(),
  refunds: fc.array(
    fc.record({
      amount: fc.constantFrom(500, 1000, 1500),
      failsAfter: fc.constantFrom(undefined, 30, 130, 1010),
      announcedAfter: fc.constantFrom(0, 1),
    }),
    { maxLength: 4 },
  ),
});

/** Every event of a life, as its type and the notification. */
function eventsOf({ captured, beforeBasil, refunds }) {
  const released = beforeBasil ? 10_000 - captured : 0;
  const told = [];
  const tell = (type, object, seconds, previous) =>
    told.push([type, event(type, object, seconds, { previous, ...(beforeBasil && { version: BEFORE_BASIL }) })]);
  const charge = (total) => p.charge({ amount_captured: captured, amount_refunded: total });
  tell("payment_intent.succeeded", p.intent("succeeded", { amount_received: captured }), 0);
  tell("charge.captured", charge(released), 0);
  if (released) tell("refund.created", p.refund("release", released), 0);

  const changes = refunds.flatMap(({ amount, failsAfter, announcedAfter }, index) => {
    const made = 100 * (index + 1);
    const refund = (status) => p.refund(index, amount, status, created(made));
    tell("refund.created", refund("pending"), made + announcedAfter);
    if (failsAfter === undefined) return [[made, amount]];
    tell("refund.failed", refund("failed"), made + failsAfter + announcedAfter);
    tell("refund.updated", refund("failed"), 5000);
    return [
      [made, amount],
      [made + failsAfter, -amount],
    ];
  });
  let total = released;
  for (const [seconds, change] of changes.sort(([a], [b]) => a - b)) {
    tell(change > 0 ? "charge.refunded" : "charge.updated", charge(total + change), seconds, {
      amount_refunded: total,
    });
    total += change;
  }
  return told;
}

test.each([
  /./,
  /^charge\./,
  /^payment_intent\.|^refund\./,
  /^payment_intent\.|^charge\.refunded|^refund\.failed/,
  /^charge\.|^refund\.(failed|updated)/,
  /^charge\.(captured|refunded)|^refund\.(failed|updated)/,
])("partial captures and refunds, some of which fail, add up for a subscriber to %s", (subscription) => {
  const check = (life) => {
    const heard = eventsOf(life).flatMap(([type, notification]) => (subscription.test(type) ? [notification] : []));
    const standing = life.refunds.reduce((sum, { amount, failsAfter }) => sum + (failsAfter ? 0 : amount), 0);
    expect(books(...heard)).toMatchObject({
      received: String(life.captured / 100),
      refunded: String(standing / 100),
      problems: [],
    });
  };
  fc.assert(fc.property(lives, check), { seed: 20_270_103, numRuns: 150 });
});

test("an old endpoint loses no refund of a payment that a new library captured in part", () => {
  const old = { version: BEFORE_BASIL };
  const succeeded = event("payment_intent.succeeded", p.intent("succeeded", { amount_received: 7000 }), 0, old);
  const refunded = event("charge.refunded", p.charge({ amount_captured: 7000, amount_refunded: 1000 }), 9, old);
  expect(books(succeeded, refunded)).toMatchObject({ received: "70", refunded: "10" });
});

test("an inquiry that becomes a dispute takes effect when the money is withdrawn", () => {
  const withdrawal = p.balanceTransaction("a", -10_000, 0, created(900));
  const dispute = p.dispute("needs_response", 0, 0, { ...created(100), balance_transactions: [withdrawal] });
  const { lines } = books(event("charge.succeeded", p.charge(), 0), event("charge.dispute.updated", dispute, 2000));
  expect(lines.find(({ kind }) => kind === "dispute").at).toBe(after(900).getTime());
});

test("a refund that its charge lists is a part of that charge's total, whatever its date", () => {
  const refunds = { data: [p.refund("a", 2500, "succeeded", created(10))] };
  expect(books(event("charge.refunded", p.charge({ amount_refunded: 2500, refunds }), 9)).refunded).toBe("25");
});

test("a dispute that is settled in another currency keeps the share that was not won", () => {
  const disputed = (status, returned) => {
    const moves = [-8000, returned].map((change, index) => p.balanceTransaction(index, change, 0, { currency: "gbp" }));
    const dispute = p.dispute(status, 0, 0, { balance_transactions: moves });
    return books(event("payment_intent.succeeded", p.intent(), 0), event("charge.dispute.closed", dispute, 9)).disputed;
  };
  expect([disputed("lost", 2000), disputed("won", 7900)]).toEqual(["75", "0"]);
});

test("a refund between two captures is booked", () => {
  const charge = p.charge({ captured: false, amount_captured: 7000, amount_refunded: 4000 });
  expect(books(event("charge.refunded", charge, 5, { version: BEFORE_BASIL }))).toMatchObject({
    status: "paid",
    received: "70",
    refunded: "40",
    problems: [],
  });
});

test("a renewal takes its wallet from its subscription, but not its reference", () => {
  const details = { subscription_details: { metadata: { wallet: "acme", reference: "first order" } } };
  for (const invoice of [p.invoice({ parent: details }), p.invoiceBeforeBasil(details)])
    expect(books(event("invoice.paid", invoice, 0))).toMatchObject({
      walletReference: "acme",
      reference: invoice.number,
    });
});
