import type { PaymentStatus } from "@/db/schema/payments";
import type { StatusFact } from "../contract/facts";
import type { Translation } from "../contract/provider";
import type { Fields } from "../toolkit/fields";
import {
  amountOf,
  DEBIT_TIME_MS,
  detailsOf,
  expectOfEvent,
  linkedId,
  present,
  REFERENCE_RANKS,
  type Snapshot,
} from "./snapshot";

const MODES = { payment: "payment", subscription: "subscription", setup: "setup" } as const;
const PAYMENT_STATUSES = { paid: "paid", unpaid: "pending", no_payment_required: "free" } as const;

function statusOf(session: Fields, snapshot: Snapshot, stated: "paid" | "pending"): PaymentStatus {
  const { event } = snapshot;
  if (event === "checkout.session.async_payment_succeeded") expectOfEvent(session, "payment_status", "paid", snapshot);
  if (event === "checkout.session.async_payment_failed" || event === "checkout.session.expired") {
    expectOfEvent(session, "payment_status", "unpaid", snapshot);
    return event === "checkout.session.expired" ? "expired" : "failed";
  }
  return stated;
}

export function readCheckoutSession(session: Fields, snapshot: Snapshot): Translation {
  const mode = session.word("mode", MODES);
  const stated = session.word("payment_status", PAYMENT_STATUSES);
  if (mode === "setup" || stated === "free" || session.values.amount_total === 0)
    return { ignored: "This checkout asked for no money." };

  const invoice = linkedId(session, "invoice");
  const details = detailsOf(session, snapshot, {
    email: session.optionalObject("customer_details")?.optionalText("email") ?? session.optionalText("customer_email"),
    customerName: session.optionalObject("customer_details")?.optionalText("name"),
    fallback: { reference: session.optionalText("client_reference_id"), rank: REFERENCE_RANKS.clientReference },
  });
  if (mode === "subscription")
    return invoice && details.length > 0
      ? { payment: { id: invoice, facts: details } }
      : { ignored: "A subscription's money is booked from the payment of its invoice." };

  const status = statusOf(session, snapshot, stated);
  const id = linkedId(session, "payment_intent");
  if (!id && status === "paid") throw session.invalid("payment_intent", "an id");
  if (!id) return { ignored: "No payment was tried in this checkout." };
  const currency = session.currency();
  const amount = amountOf(session, "amount_total", currency);
  const fact: StatusFact = { kind: "status", status, currency, amount, at: snapshot.at, weight: 0 };
  if (status === "pending" && session.values.status === "complete") fact.dueBy = fact.at + DEBIT_TIME_MS;
  return { payment: { id, aliases: [session.text("id")], links: present(invoice), facts: [fact, ...details] } };
}
