// Stripe's objects for one payment. Most fields are only there to give the bodies the size of real ones.
import { randomHex } from "../sampling/notification";
import type { Shopper } from "../sampling/shopper";
import { secondsOf } from "../toolkit/times";

const nulls = (names: string) => Object.fromEntries(names.split(/\s+/).map((name) => [name, null]));

const ADDRESS = { city: "Leeds", country: "GB", line1: "1 Sample Street", line2: null, postal_code: "LS1 1AA" };

const INTENT_BULK = {
  amount_details: { tip: {} },
  automatic_payment_methods: { allow_redirects: "always", enabled: true },
  capture_method: "automatic_async",
  confirmation_method: "automatic",
  description: "An order in the sample shop",
  payment_method_configuration_details: { id: "pmc_sample", parent: null },
  payment_method_options: {
    card: { ...nulls("installments mandate_options network"), request_three_d_secure: "automatic" },
    klarna: { preferred_locale: null },
    link: { persistent_token: null },
    paypal: nulls("preferred_locale reference"),
    sepa_debit: { mandate_options: {} },
  },
  payment_method_types: ["card", "klarna", "link", "paypal", "sepa_debit"],
  shipping: { address: ADDRESS, name: "Sample Customer", ...nulls("carrier phone tracking_number") },
  ...nulls(`application application_fee_amount canceled_at cancellation_reason customer_account
    excluded_payment_method_types last_payment_error next_action on_behalf_of processing receipt_email review
    setup_future_usage source statement_descriptor statement_descriptor_suffix transfer_data transfer_group`),
};

const CHARGE_BULK = {
  billing_details: { address: ADDRESS, name: "Sample Customer", ...nulls("email phone tax_id") },
  calculated_statement_descriptor: "SAMPLE SHOP",
  description: "An order in the sample shop",
  disputed: false,
  fraud_details: {},
  outcome: { network_status: "approved_by_network", risk_level: "normal", risk_score: 12, type: "authorized" },
  payment_method_details: {
    type: "card",
    card: {
      brand: "visa",
      checks: { address_line1_check: "pass", address_postal_code_check: "pass", cvc_check: "pass" },
      country: "GB",
      exp_month: 4,
      exp_year: 2034,
      funding: "credit",
      last4: "4242",
      network: "visa",
      ...nulls("authorization_code installments mandate network_transaction_id three_d_secure wallet"),
    },
  },
  ...nulls(`application application_fee application_fee_amount failure_balance_transaction failure_code
    failure_message on_behalf_of receipt_email receipt_number receipt_url review shipping source_transfer
    statement_descriptor statement_descriptor_suffix transfer_data transfer_group`),
};

const billedTo = ({ name, email, card }: Shopper) => ({
  billing_details: { ...CHARGE_BULK.billing_details, name, email },
  payment_method_details: {
    type: "card",
    card: { ...CHARGE_BULK.payment_method_details.card, ...card, network: card.brand },
  },
});

interface Options {
  metadata?: Record<string, string>;
  /** When the objects were made. If absent, an event gives them its own time. */
  createdAt?: Date;
  /** What the objects' ids end in. */
  suffix?: string;
  shopper?: Shopper;
}

/** Amounts are in Stripe's minor units. Each builder's last argument replaces fields. */
export function stripePayment(amount: number, currency = "usd", options: Options = {}) {
  const { metadata = {}, createdAt, suffix = randomHex(24), shopper } = options;
  const [id, chargeId, invoiceId] = [`pi_${suffix}`, `ch_${suffix}`, `in_${suffix}`];
  const common = { currency, ...(createdAt && { created: secondsOf(createdAt) }) };
  const payer = { customer: `cus_${shopper?.id ?? suffix.slice(0, 14)}`, payment_method: `pm_${suffix}` };
  const links = { charge: chargeId, payment_intent: id };

  const balanceTransaction = (name: string, change: number, fee = 0, fields?: object) => ({
    id: `txn_${name}${suffix}`,
    object: "balance_transaction",
    ...common,
    amount: change,
    fee,
    net: change - fee,
    ...fields,
  });
  const invoice = (fields?: object) => ({
    id: invoiceId,
    object: "invoice",
    ...common,
    number: `INV-${suffix}`,
    status: "paid",
    amount_due: amount,
    amount_paid: amount,
    total: amount,
    metadata: {},
    ...fields,
  });

  return {
    id,
    chargeId,
    invoiceId,
    balanceTransaction,
    /** From basil on: it names no payment. */
    invoice,
    invoiceBeforeBasil: (fields?: object) => invoice({ ...links, paid_out_of_band: false, ...fields }),
    intent: (status = "succeeded", fields?: object) => ({
      id,
      object: "payment_intent",
      ...common,
      amount,
      amount_capturable: status === "requires_capture" ? amount : 0,
      amount_received: status === "succeeded" ? amount : 0,
      status,
      latest_charge: chargeId,
      metadata,
      ...payer,
      ...INTENT_BULK,
      ...fields,
    }),
    charge: (fields?: object) => ({
      id: chargeId,
      object: "charge",
      ...common,
      amount,
      amount_captured: amount,
      amount_refunded: 0,
      captured: true,
      paid: true,
      refunded: false,
      status: "succeeded",
      payment_intent: id,
      balance_transaction: `txn_${suffix}`,
      metadata,
      ...payer,
      ...CHARGE_BULK,
      ...(shopper && billedTo(shopper)),
      ...fields,
    }),
    /** `name` tells this refund from the payment's others. */
    refund: (name: string, refunded: number, status = "succeeded", fields?: object) => ({
      id: `re_${name}${suffix}`,
      object: "refund",
      ...common,
      amount: refunded,
      status,
      reason: null,
      ...links,
      balance_transaction: `txn_${name}${suffix}`,
      ...fields,
    }),
    /** `moves` is how often the money has moved: 1 once withdrawn, 2 once reinstated, with its fee. */
    dispute: (status: string, moves: 0 | 1 | 2, fee = 0, fields?: object) => ({
      id: `dp_${suffix}`,
      object: "dispute",
      ...common,
      amount,
      status,
      reason: "fraudulent",
      ...links,
      balance_transactions: [
        balanceTransaction("withdrawn", -amount, fee, { reporting_category: "dispute" }),
        balanceTransaction("reinstated", amount, -fee, { reporting_category: "dispute_reversal" }),
      ].slice(0, moves),
      ...fields,
    }),
    fraudWarning: (fields?: object) => ({
      id: `issfr_${suffix}`,
      object: "radar.early_fraud_warning",
      actionable: true,
      fraud_type: "made_with_stolen_card",
      ...links,
      ...fields,
    }),
    session: (paymentStatus = "paid", fields?: object) => ({
      id: `cs_${suffix}`,
      object: "checkout.session",
      ...common,
      mode: "payment",
      status: "complete",
      payment_status: paymentStatus,
      amount_total: amount,
      payment_intent: id,
      invoice: null,
      client_reference_id: null,
      metadata: {},
      ...fields,
    }),
    invoicePayment: (fields?: object) => ({
      id: `inpay_${suffix}`,
      object: "invoice_payment",
      ...common,
      invoice: invoiceId,
      status: "paid",
      amount_paid: amount,
      amount_requested: amount,
      payment: { type: "payment_intent", payment_intent: id },
      ...fields,
    }),
  };
}
