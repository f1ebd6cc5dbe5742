import type { PaymentStatus } from "@/db/schema/payments";
import type { StatusFact } from "../contract/facts";
import type { Translation } from "../contract/provider";
import type { Fields } from "../toolkit/fields";
import { intentParticulars } from "./particulars";
import {
  createdAt,
  DEBIT_TIME_MS,
  detailsOf,
  expectOfEvent,
  processingFeeOf,
  isBeforeBasil,
  linkedId,
  present,
  statusTimes,
  type Snapshot,
} from "./snapshot";
import { fromStripeUnits } from "./units";

const STATUSES: Record<string, PaymentStatus> = {
  requires_payment_method: "pending",
  requires_confirmation: "pending",
  requires_action: "pending",
  processing: "pending",
  requires_capture: "authorized",
  succeeded: "paid",
  canceled: "canceled",
  // The names of the first and third before API version 2019-02-11.
  requires_source: "pending",
  requires_source_action: "pending",
};

function statusOf(intent: Fields, snapshot: Snapshot): PaymentStatus {
  const status = intent.word("status", STATUSES);
  if (snapshot.event === "payment_intent.succeeded") expectOfEvent(intent, "status", "succeeded", snapshot);
  if (snapshot.event === "payment_intent.canceled") expectOfEvent(intent, "status", "canceled", snapshot);
  if (snapshot.event === "payment_intent.payment_failed") {
    if (status === "paid" || status === "authorized") throw intent.invalid("status", `unpaid in ${snapshot.event}`);
    return status === "canceled" ? status : "failed";
  }
  return intent.values.status === "requires_payment_method" && intent.has("last_payment_error") ? "failed" : status;
}

export function readPaymentIntent(intent: Fields, snapshot: Snapshot): Translation {
  const id = intent.text("id");
  const stated = statusOf(intent, snapshot);
  const currency = intent.currency();
  const amount = intent.integer("amount");
  const received = stated === "paid" || intent.has("amount_received") ? intent.integer("amount_received") : 0n;
  if (stated === "paid" && received === 0n && amount > 0n)
    throw intent.invalid("amount_received", "more than zero once the payment has succeeded");
  // Between the captures of a multicapture payment, money has come although more may.
  const status = stated === "authorized" && received > 0n ? "paid" : stated;

  // `latest_charge` replaced the list `charges`, newest first, in API version 2022-11-15.
  const charges = intent.optionalObject("charges")?.objects("data") ?? present(intent.optionalObject("latest_charge"));
  const [latest] = charges;
  const fact: StatusFact = {
    kind: "status",
    status,
    currency,
    amount: fromStripeUnits(amount, currency),
    ...statusTimes(intent, snapshot, snapshot.event !== undefined, createdAt(latest ?? intent)),
  };
  if (intent.values.status === "processing" && status === "pending") fact.dueBy = fact.at + DEBIT_TIME_MS;
  if (status === "canceled") fact.calledOff = true;
  if (status === "paid" && received !== amount) fact.received = fromStripeUnits(received, currency);
  if (stated === "paid" && received < amount && isBeforeBasil(snapshot))
    fact.released = fromStripeUnits(amount - received, currency);

  const fees = status === "paid" ? processingFeeOf(latest, snapshot.at) : [];
  const details = detailsOf(intent, snapshot, {
    email: intent.optionalText("receipt_email"),
    ...intentParticulars(intent, latest),
  });
  return {
    payment: {
      id,
      aliases:
        charges.length > 0 ? charges.map((charge) => charge.text("id")) : present(linkedId(intent, "latest_charge")),
      links: present(linkedId(intent, "invoice")),
      facts: [fact, ...fees, ...details],
    },
  };
}
