import { toDecimal } from "@/db/micros";
import { derivePayment } from "@/lib/books/payments/derive";
import { checkReading } from "@/lib/intake/inbox/check-reading";
import { adyenEvent } from "@/lib/oversight/samples/adyen";
import { configuredEvent } from "@/lib/oversight/samples/configured";
import { randomHex } from "@/lib/oversight/samples/notification";
import { paymenticEvent, paymenticRefund, paymenticTransaction } from "@/lib/oversight/samples/paymentic";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { standardMessage } from "@/lib/oversight/samples/standard";
import { stripeEvent, stripeSigned } from "@/lib/oversight/samples/stripe";
import { stripePayment } from "@/lib/oversight/samples/stripe-objects";
import { PRESETS } from "@/lib/providers/configurable/presets";
import { PROVIDERS } from "@/lib/providers/registry";

export const NOW = new Date("2026-03-02T10:00:00Z");
export const after = (seconds) => new Date(NOW.getTime() + seconds * 1000);

/** A provider with its settings and a secret, without a database. */
export function bareSource(name, given = {}) {
  const provider = PROVIDERS[name];
  const settings = provider.settings.parse(given);
  const secret = newSecret(name);
  const arrive = (notification) => ({ ...notification(secret, NOW), receivedAt: NOW });

  const translateArrival = (arrival) =>
    provider.identify(arrival, settings).map(({ externalId = "", type = "unknown", sentAt = NOW }) => {
      const translation = provider.translate({ externalId, type, sentAt, body: arrival.body }, settings);
      if (!("ignored" in translation)) checkReading(translation);
      return translation;
    });
  const translate = (notification) => translateArrival(arrive(notification))[0];

  return {
    provider,
    settings,
    secret,
    arrive,
    translate,
    translateArrival,
    verify: (arrival, key = secret) => provider.verify(arrival, key, settings),
    identify: (arrival) => provider.identify(arrival, settings),

    /** What these notifications, all about one payment, add up to. */
    books(...notifications) {
      const derived = derivePayment(notifications.flatMap((one) => translate(one).payment?.facts ?? []));
      const [received, refunded, disputed] = [derived.received, derived.refunded, derived.disputed].map((amount) =>
        toDecimal(amount),
      );
      const fees = Object.fromEntries([...derived.fees].map(([currency, fee]) => [currency, toDecimal(fee)]));
      return { ...derived, received, refunded, disputed, fees };
    },
  };
}

const presetEvent = (name, payload) => configuredEvent(PRESETS[name].mapping, payload);

export const paddleEvent = (type, data, fields = {}) =>
  presetEvent("paddle", {
    event_id: `evt_${randomHex(20)}`,
    event_type: type,
    occurred_at: NOW,
    notification_id: `ntf_${randomHex(20)}`,
    data,
    ...fields,
  });

export const paddleTransaction = (id, status, total, fee = null) => ({
  id,
  status,
  currency_code: "EUR",
  details: { totals: { grand_total: total, fee } },
});

export const paddleAdjustment = (id, action, status, total) => ({
  id: `adj_${action}`,
  transaction_id: id,
  action,
  status,
  currency_code: "EUR",
  totals: { total },
});

const xenditInvoice = (id, status) =>
  presetEvent("xendit", {
    id,
    external_id: "order-1",
    status,
    amount: 12.5,
    paid_amount: 12.5,
    currency: "EUR",
    updated: NOW,
  });

const quittanceMessage = (type, id, revision, refunded) =>
  presetEvent("quittance", {
    type,
    timestamp: NOW,
    data: {
      id,
      revision,
      mode: "live",
      status: "paid",
      currency: "EUR",
      amount: "12.50",
      received: "12.50",
      refunded,
      disputed: "0.00",
      fees: [],
    },
  });

const preset = (name) => ({
  provider: "configurable",
  settings: { preset: name },
  signed: (body) => presetEvent(name, body),
});

/**
 * What the conformance suite needs of each provider and preset. `paid` gives the notifications of a payment of
 * 12.50 EUR, `refunded` those of a refund of 2.50 EUR, and `signed` signs any bytes, where a scheme can.
 */
export const SUBJECTS = {
  paymentic: {
    provider: "paymentic",
    signed: (body) => paymenticEvent("PAYMENT.TRANSACTION_STATUS_CHANGED", body),
    paid: (id) => ["PAID", "PENDING"].map((status) => paymenticTransaction(id, status, "12.50", { currency: "EUR" })),
    refunded: (id) => [paymenticRefund(id, "R-1", "DONE", "2.50")],
  },
  stripe: {
    provider: "stripe",
    signed: stripeSigned,
    paid(suffix) {
      const payment = stripePayment(1250, "eur", { suffix });
      return [
        stripeEvent("payment_intent.succeeded", payment.intent()),
        stripeEvent("charge.succeeded", payment.charge()),
        stripeEvent("checkout.session.completed", payment.session()),
        stripeEvent("invoice.paid", payment.invoiceBeforeBasil()),
        stripeEvent("invoice_payment.paid", payment.invoicePayment()),
        stripeEvent("charge.dispute.closed", payment.dispute("won", 2, 1500)),
      ];
    },
    refunded: (suffix) => [stripeEvent("refund.created", stripePayment(1250, "eur", { suffix }).refund("a", 250))],
  },
  adyen: {
    provider: "adyen",
    paid: (id) => [
      adyenEvent("AUTHORISATION", id, 1250),
      adyenEvent("CAPTURE", `C${id}`, 1250, { originalReference: id }),
    ],
    refunded: (id) => [adyenEvent("REFUND", `R${id}`, 250, { originalReference: id })],
  },
  standard: {
    provider: "standard",
    signed: standardMessage,
    books: false,
    paid: (id) => [standardMessage({ type: "order.paid", data: { id, total: 1250 } })],
  },
  paddle: {
    ...preset("paddle"),
    paid: (id) =>
      ["paid", "completed"].map((status) =>
        paddleEvent(`transaction.${status}`, paddleTransaction(id, status, "1250")),
      ),
    refunded: (id) => [paddleEvent("adjustment.updated", paddleAdjustment(id, "refund", "approved", "250"))],
  },
  xendit: {
    ...preset("xendit"),
    signsContent: false,
    paid: (id) => ["PAID", "SETTLED"].map((status) => xenditInvoice(id, status)),
  },
  quittance: {
    ...preset("quittance"),
    paid: (id) => [quittanceMessage("payment.paid", id, 1, "0.00")],
    refunded: (id) => [quittanceMessage("payment.refunded", id, 2, "2.50")],
  },
};
