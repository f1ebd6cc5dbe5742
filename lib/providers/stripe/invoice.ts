import type { StatusFact } from "../contract/facts";
import type { Translation } from "../contract/provider";
import type { Fields } from "../toolkit/fields";
import { fromSeconds } from "../toolkit/times";
import { amountOf, detailsOf, expectOfEvent, linkedId, paymentOf, REFERENCE_RANKS, type Snapshot } from "./snapshot";

const OUTSIDE = { ignored: "This invoice was paid outside Stripe, so no money reached the Stripe balance." };

/** An invoice may hold only a share of a payment, so the payment's own record overrules this. */
function paidFact(object: Fields, { at }: Snapshot): StatusFact {
  const currency = object.currency();
  const amount = amountOf(object, "amount_paid", currency);
  const paidAt = fromSeconds(object.optionalObject("status_transitions")?.values.paid_at)?.getTime();
  return { kind: "status", status: "paid", currency, amount, at: paidAt ?? at, weight: 0 };
}

/** From basil on an invoice names no payment: it only lends its details to the payments that name it. */
export function readInvoice(invoice: Fields, snapshot: Snapshot): Translation {
  const id = invoice.text("id");
  if (snapshot.event === "invoice.paid") expectOfEvent(invoice, "status", "paid", snapshot);
  if (invoice.values.paid_out_of_band === true) return OUTSIDE;
  if (invoice.integer("amount_paid") === 0n) return { ignored: "No money was paid for this invoice." };

  const details = detailsOf(invoice, snapshot, {
    email: invoice.optionalText("customer_email"),
    customerName: invoice.optionalText("customer_name"),
    fallback: { reference: invoice.optionalText("number"), rank: REFERENCE_RANKS.invoiceNumber },
    // Its subscription, which basil moved under `parent`. A reference there would be the same for every renewal.
    parent: (invoice.optionalObject("parent") ?? invoice).optionalObject("subscription_details"),
  });
  const payment = paymentOf(linkedId(invoice, "payment_intent"), linkedId(invoice, "charge"));
  if (payment) {
    if (invoice.values.status !== "paid") throw invoice.invalid("status", "paid once money was paid for the invoice");
    return { payment: { ...payment, links: [id], facts: [paidFact(invoice, snapshot), ...details] } };
  }
  if (invoice.values.payment_intent === null) throw invoice.invalid("payment_intent", "an id");
  return { payment: { id, facts: details.length > 0 ? details : [{ kind: "detail", at: snapshot.at }] } };
}

const PAYMENT_TYPES = { payment_intent: true, charge: true, payment_record: false };

export function readInvoicePayment(invoicePayment: Fields, snapshot: Snapshot): Translation {
  if (snapshot.event) expectOfEvent(invoicePayment, "status", "paid", snapshot);
  if (invoicePayment.values.status !== "paid") return { ignored: "This payment of an invoice has not been made." };
  const means = invoicePayment.object("payment");
  if (!means.word("type", PAYMENT_TYPES)) return OUTSIDE;
  const payment = paymentOf(linkedId(means, "payment_intent"), linkedId(means, "charge"));
  if (!payment) throw means.invalid(means.text("type"), "an id");
  const invoice = linkedId(invoicePayment, "invoice");
  if (!invoice) throw invoicePayment.invalid("invoice", "an id");
  return { payment: { ...payment, links: [invoice], facts: [paidFact(invoicePayment, snapshot)] } };
}
