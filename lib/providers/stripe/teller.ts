import { later } from "@/lib/kernel/durations";
import { type SimulatedNotification } from "../sampling/notification";
import type { SimulatedObject } from "../sampling/official";
import { ANSWER_WITHIN_MS, ENDINGS, type Plot } from "../sampling/plot";
import { shopperOf, type Shopper } from "../sampling/shopper";
import type { Teller } from "../sampling/teller";
import { secondsOf } from "../toolkit/times";
import { stripePayment } from "./sample-objects";
import { stripeEvent } from "./samples";

/** What Stripe charges for a dispute, in hundredths. */
const DISPUTE_FEE = 1500;

type Sample = ReturnType<typeof stripePayment>;

const disputeOf = (payment: Sample, status: string, at: Plot["at"]) =>
  payment.dispute(status, status === "won" ? 2 : 1, DISPUTE_FEE, {
    created: secondsOf(at(2)),
    evidence_details: { due_by: secondsOf(later(at(2), ANSWER_WITHIN_MS)) },
  });

const failedRefund = (payment: Sample, amount: number, at: Plot["at"]) =>
  payment.refund("failed", amount, "failed", { created: secondsOf(at(2)), failure_reason: "expired_or_canceled_card" });

/** An acquirer reference number has 23 digits. */
const tracedAt = (time: Date) => ({
  destination_details: { type: "card", card: { reference: `7424010${time.getTime()}001` } },
});

export function stripeRecordsOf(
  payment: Sample,
  { ending, amount, fee, refunds, at }: Pick<Plot, "ending" | "amount" | "fee" | "refunds" | "at">,
): SimulatedObject[] {
  if (ending === "failed") {
    const declined = { last_payment_error: { code: "card_declined" }, latest_charge: null };
    return [payment.intent("requires_payment_method", declined)];
  }
  const madeAt = (step: number) => ({ created: secondsOf(at(step)) });
  const refunded = refunds.reduce((sum, refund) => sum + refund, 0);
  const disputed = ending.startsWith("dispute");
  const objects: SimulatedObject[] = [
    payment.intent(),
    payment.charge({ amount_refunded: refunded, refunded: refunded === amount, disputed }),
    payment.balanceTransaction("", amount, fee, { reporting_category: "charge", source: payment.chargeId }),
  ];
  for (const [index, size] of refunds.entries()) {
    const refund = payment.refund(String(index), size, "succeeded", madeAt(2 + index));
    const fields = { reporting_category: "refund", source: refund.id, ...madeAt(2 + index) };
    objects.push(refund, payment.balanceTransaction(String(index), -size, 0, fields));
  }
  if (ending === "refund_failed") return [...objects, failedRefund(payment, amount, at)];
  if (ending === "fraud_warned") return [...objects, payment.fraudWarning(madeAt(2))];
  if (!disputed) return objects;
  const dispute = disputeOf(payment, ending === "disputed" ? "needs_response" : ending.replace("dispute_", ""), at);
  return [...objects, dispute, ...dispute.balance_transactions.map((move) => ({ ...move, source: dispute.id }))];
}

const declinedFor = ({ name, card }: Shopper) => ({
  latest_charge: null,
  last_payment_error: {
    type: "card_error",
    code: "card_declined",
    decline_code: "insufficient_funds",
    message: "Your card has insufficient funds.",
    payment_method: { type: "card", card, billing_details: { name } },
  },
});

export const stripeTeller: Teller = {
  currencies: ["USD", "USD", "EUR"],
  endings: ENDINGS,
  troubles: ["disputed", "fraud_warned", "refund_failed"],
  mangled(id, live) {
    const intent = stripePayment(4200, "usx", { suffix: id }).intent();
    return stripeEvent("payment_intent.succeeded", intent, { id: `evt_${id}`, livemode: live });
  },
  tell(plot) {
    const { ending, amount, refunds, currency, reference, live, at, random } = plot;
    const shopper = shopperOf(reference);
    const options = { metadata: { reference, plan: shopper.plan }, createdAt: at(0), suffix: random.hex(24), shopper };
    const payment = stripePayment(amount, currency.toLowerCase(), options);
    const notifications: SimulatedNotification[] = [];
    const say = (step: number, type: string, object: object) =>
      notifications.push(stripeEvent(type, object, { id: `evt_${random.hex(24)}`, at: at(step), livemode: live }));
    const madeAt = (step: number) => ({ created: Math.floor(at(step).getTime() / 1000) });

    if (ending === "failed" || ending === "retried") {
      say(0, "payment_intent.payment_failed", payment.intent("requires_payment_method", declinedFor(shopper)));
    }
    if (ending !== "failed") {
      say(1, "charge.succeeded", payment.charge());
      say(1, "payment_intent.succeeded", payment.intent());
    }
    let refunded = 0;
    for (const [index, refund] of refunds.entries()) {
      const step = 2 + index;
      refunded += refund;
      say(
        step,
        "refund.created",
        payment.refund(String(index), refund, "succeeded", { ...madeAt(step), ...tracedAt(at(step)) }),
      );
      say(step, "charge.refunded", payment.charge({ amount_refunded: refunded, refunded: refunded === amount }));
    }
    if (ending.startsWith("dispute")) say(2, "charge.dispute.created", disputeOf(payment, "needs_response", at));
    if (ending.startsWith("dispute_"))
      say(3, "charge.dispute.closed", disputeOf(payment, ending.replace("dispute_", ""), at));
    if (ending === "fraud_warned") say(2, "radar.early_fraud_warning.created", payment.fraudWarning(madeAt(2)));
    if (ending === "refund_failed") say(3, "refund.failed", failedRefund(payment, amount, at));
    const records = () => ({ objects: stripeRecordsOf(payment, plot) });
    return {
      externalId: payment.id,
      fee: ending === "dispute_lost" || ending === "disputed" ? DISPUTE_FEE : 0,
      notifications,
      records,
    };
  },
};
