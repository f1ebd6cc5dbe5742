// Each provider's way of telling a plot.
import { adyenEvent } from "./adyen";
import type { SimulatedNotification } from "./notification";
import { stripeRecordsOf, type OfficialRecords, type SettlementRow } from "./official";
import { paymenticRefund, paymenticTransaction } from "./paymentic";
import { DISPUTE_FEE, ENDINGS, fromHundredths, type Ending, type Plot } from "./plot";
import { stripeEvent } from "./stripe";
import { stripePayment } from "./stripe-objects";

export interface Teller {
  currencies: [string, ...string[]];
  endings: readonly Ending[];
  /** A properly signed payment in a currency that does not exist. `id` is 24 hexadecimal digits. */
  mangled(id: string, live: boolean): SimulatedNotification;
  /** `fee` is what its notifications state, in hundredths. */
  tell(plot: Plot): {
    externalId: string;
    fee: number;
    notifications: SimulatedNotification[];
    records: () => OfficialRecords;
  };
}

const paymentic: Teller = {
  currencies: ["PLN", "PLN", "EUR"],
  endings: ["paid", "retried", "failed", "partly_refunded", "refunded"],
  mangled: (id) =>
    paymenticTransaction(id.slice(0, 14).toUpperCase(), "PAID", "42.00", { currency: "PLX" }, { id: `01${id}` }),
  tell({ ending, amount, fee, refunds, currency, reference, at, random }) {
    const newId = (...groups: number[]) => groups.map(random.hex).join("-").toUpperCase();
    const id = newId(4, 3, 3, 4);
    let step = 0;
    const envelope = () => ({ id: `01${random.hex(24)}`, at: at(step++) });
    const change = (status: string, commission: string | null = null) =>
      paymenticTransaction(
        id,
        status,
        fromHundredths(amount),
        { currency, commission, externalReferenceId: reference },
        envelope(),
      );
    const notifications = [change("PENDING")];
    if (ending === "failed" || ending === "retried") notifications.push(change("FAILED"));
    if (ending !== "failed") notifications.push(change("PAID", fromHundredths(fee)));
    const paidAt = ending === "failed" ? null : at(step - 1).toISOString();
    const done: { id: string; status: string; amount: string }[] = [];
    for (const refund of refunds) {
      const refundId = newId(3, 3, 3);
      done.push({ id: refundId, status: "DONE", amount: fromHundredths(refund) });
      for (const status of ["PENDING", "DONE"])
        notifications.push(paymenticRefund(id, refundId, status, fromHundredths(refund), envelope()));
    }
    const transaction = () => ({
      id,
      status: paidAt ? "PAID" : "FAILED",
      amount: fromHundredths(amount),
      currency,
      commission: paidAt && fromHundredths(fee),
      externalReferenceId: reference,
      createdAt: at(0).toISOString(),
      paidAt,
      refunds: done,
    });
    return { externalId: id, fee: paidAt ? fee : 0, notifications, records: () => ({ transactions: [transaction()] }) };
  },
};

const stripe: Teller = {
  currencies: ["USD", "USD", "EUR"],
  endings: ENDINGS,
  mangled(id, live) {
    const intent = stripePayment(4200, "usx", { suffix: id }).intent();
    return stripeEvent("payment_intent.succeeded", intent, { id: `evt_${id}`, livemode: live });
  },
  tell(plot) {
    const { ending, amount, refunds, currency, reference, live, at, random } = plot;
    const options = { metadata: { reference }, createdAt: at(0), suffix: random.hex(24) };
    const payment = stripePayment(amount, currency.toLowerCase(), options);
    const notifications: SimulatedNotification[] = [];
    const say = (step: number, type: string, object: object) =>
      notifications.push(stripeEvent(type, object, { id: `evt_${random.hex(24)}`, at: at(step), livemode: live }));
    const madeAt = (step: number) => ({ created: Math.floor(at(step).getTime() / 1000) });

    if (ending === "failed" || ending === "retried") {
      const declined = { last_payment_error: { code: "card_declined" }, latest_charge: null };
      say(0, "payment_intent.payment_failed", payment.intent("requires_payment_method", declined));
    }
    if (ending !== "failed") {
      say(1, "charge.succeeded", payment.charge());
      say(1, "payment_intent.succeeded", payment.intent());
    }
    let refunded = 0;
    for (const [index, refund] of refunds.entries()) {
      const step = 2 + index;
      refunded += refund;
      say(step, "refund.created", payment.refund(String(index), refund, "succeeded", madeAt(step)));
      say(step, "charge.refunded", payment.charge({ amount_refunded: refunded, refunded: refunded === amount }));
    }
    const dispute = (status: string, moves: 1 | 2) => payment.dispute(status, moves, DISPUTE_FEE, madeAt(2));
    if (ending.startsWith("dispute")) {
      say(2, "charge.dispute.created", dispute("needs_response", 1));
      say(3, "charge.dispute.closed", ending === "dispute_won" ? dispute("won", 2) : dispute("lost", 1));
    }
    const records = () => ({ objects: stripeRecordsOf(payment, plot) });
    return { externalId: payment.id, fee: ending === "dispute_lost" ? DISPUTE_FEE : 0, notifications, records };
  },
};

/** The row that an event gets in the settlement report, and the way its money goes. */
const SETTLED_AS: Record<string, [type: string, sign: 1 | -1]> = {
  CAPTURE: ["Settled", 1],
  REFUND: ["Refunded", -1],
  CHARGEBACK: ["Chargeback", -1],
  CHARGEBACK_REVERSED: ["ChargebackReversed", 1],
};

const adyen: Teller = {
  currencies: ["EUR", "EUR", "GBP"],
  endings: ENDINGS,
  mangled: (id) => adyenEvent("AUTHORISATION", id.slice(0, 16).toUpperCase(), 4200, { currency: "EUX" }),
  tell({ ending, amount, fee, refunds, currency, reference, at, random }) {
    const settlements: SettlementRow[] = [];
    const newId = () => random.hex(16).toUpperCase();
    const [id, disputeId] = [newId(), newId()];
    const notifications: SimulatedNotification[] = [];
    const say = (code: string, pspReference: string, value: number, success = true) => {
      const originalReference = pspReference === id ? undefined : id;
      const options = {
        currency,
        success,
        originalReference,
        merchantReference: reference,
        at: at(notifications.length),
      };
      notifications.push(adyenEvent(code, pspReference, value, options));
      const [type, sign] = SETTLED_AS[code] ?? [];
      if (!type || !sign) return;
      const money = { currency, gross: sign * value, fee: code === "CAPTURE" ? fee : 0 };
      settlements.push({ type, id, partId: pspReference, reference, at: options.at, ...money });
    };
    if (ending === "failed" || ending === "retried") say("AUTHORISATION", id, amount, false);
    if (ending !== "failed") {
      say("AUTHORISATION", id, amount);
      say("CAPTURE", newId(), amount);
    }
    for (const refund of refunds) say("REFUND", newId(), refund);
    if (ending.startsWith("dispute")) say("CHARGEBACK", disputeId, amount);
    if (ending === "dispute_won") say("CHARGEBACK_REVERSED", disputeId, amount);
    return { externalId: id, fee: 0, notifications, records: () => ({ settlements }) };
  },
};

export const TELLERS = { paymentic, stripe, adyen };
