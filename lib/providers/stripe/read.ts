// Stripe's objects as facts, whether they came in an event or from the API.
import type { Reading } from "../contract/facts";
import type { Translation } from "../contract/provider";
import { Fields, invalidField } from "../toolkit/fields";
import { isObject } from "../toolkit/json";
import { readCharge } from "./charge";
import { readCheckoutSession } from "./checkout";
import { readDispute } from "./dispute";
import { readFraudWarning } from "./fraud-warning";
import { readInvoice, readInvoicePayment } from "./invoice";
import { readPaymentIntent } from "./payment-intent";
import { readPayout } from "./payout";
import { readRefund } from "./refund";
import type { Snapshot } from "./snapshot";

export const READERS = {
  payment_intent: readPaymentIntent,
  charge: readCharge,
  refund: readRefund,
  dispute: readDispute,
  "radar.early_fraud_warning": readFraudWarning,
  "checkout.session": readCheckoutSession,
  invoice: readInvoice,
  invoice_payment: readInvoicePayment,
  payout: readPayout,
};

/** An object that the API returned at `snapshot.at`. Empty if it means nothing to the ledger. Throws `InvalidData`. */
export function readStripeObject(value: unknown, snapshot: Pick<Snapshot, "at" | "apiVersion" | "settings">): Reading {
  if (!isObject(value)) throw invalidField("The record", "an object", value);
  const object = new Fields(value);
  const translation: Translation = object.word("object", READERS)(object, snapshot);
  return "ignored" in translation ? {} : translation;
}
