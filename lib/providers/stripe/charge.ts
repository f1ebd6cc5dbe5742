import type { PaymentStatus } from "@/db/schema/payments";
import type { Fact, RefundTotalFact, StatusFact } from "../contract/facts";
import type { Translation } from "../contract/provider";
import type { Fields } from "../toolkit/fields";
import { chargeParticulars } from "./particulars";
import { refundFacts } from "./refund";
import {
  createdAt,
  DEBIT_TIME_MS,
  detailsOf,
  expectOfEvent,
  feesOf,
  processingFeeOf,
  isBeforeBasil,
  linkedId,
  paymentOf,
  present,
  statusTimes,
  type Snapshot,
} from "./snapshot";
import { fromStripeUnits } from "./units";

const STATUSES: Record<string, PaymentStatus> = { succeeded: "paid", pending: "pending", failed: "failed" };

/** These events tell of something else, and repeat the charge's status in passing. */
const RESTATING_EVENTS = new Set(["charge.refunded", "charge.updated"]);

function refuseContradiction(charge: Fields, snapshot: Snapshot, refunded: bigint): void {
  const { event } = snapshot;
  if (event === "charge.succeeded") expectOfEvent(charge, "status", "succeeded", snapshot);
  if (event === "charge.pending") expectOfEvent(charge, "status", "pending", snapshot);
  if (event === "charge.failed") expectOfEvent(charge, "status", "failed", snapshot);
  if (event === "charge.captured") expectOfEvent(charge, "captured", true, snapshot);
  if (event === "charge.expired") expectOfEvent(charge, "captured", false, snapshot);
  if (event === "charge.refunded" && refunded === 0n)
    throw charge.invalid("amount_refunded", `more than zero in ${event}`);
}

/** A charge that is only authorised has also "succeeded". */
function statusOf(charge: Fields, { event }: Snapshot, refunded: bigint): PaymentStatus {
  const status = charge.word("status", STATUSES);
  if (event === "charge.expired") return "expired";
  if (status !== "paid" || charge.flag("captured")) return status;
  // Of several captures, only the last makes the charge `captured`.
  if (charge.has("amount_captured") && charge.integer("amount_captured") > 0n) return status;
  return refunded > 0n || charge.values.refunded === true ? "canceled" : "authorized";
}

/**
 * Whether `amount_refunded` includes the part that was never captured. That depends on the API version of the capture
 * request, which an event does not state, so the figures decide where they can and the event's version where not.
 */
function countsRelease(snapshot: Snapshot, uncaptured: bigint, captured: bigint, refunded: bigint): boolean {
  if (uncaptured <= 0n || refunded < uncaptured) return false;
  return refunded > captured || isBeforeBasil(snapshot);
}

/** A total of nothing is news only when it may have fallen, after a refund failed. */
function refundTotal(refunded: bigint, currency: string, listed: Fields[], snapshot: Snapshot): RefundTotalFact[] {
  const { event, previous, at } = snapshot;
  const before = previous?.has("amount_refunded") ? previous.integer("amount_refunded") : 0n;
  if (refunded === 0n && before === 0n && event !== undefined) return [];
  const fellBy = before > refunded ? fromStripeUnits(before - refunded, currency) : undefined;
  // The refunds that the charge lists are in its total, even one that is dated after the event.
  const lastMade = listed.reduce((last, refund) => Math.max(last, createdAt(refund) ?? at), at);
  const coversUntil = lastMade > at ? lastMade : undefined;
  return [{ kind: "refund_total", amount: fromStripeUnits(refunded, currency), at, coversUntil, fellBy }];
}

export function readCharge(charge: Fields, snapshot: Snapshot): Translation {
  const id = charge.text("id");
  const currency = charge.currency();
  const amount = charge.integer("amount");
  const refunded = charge.has("amount_refunded") ? charge.integer("amount_refunded") : 0n;
  if (refunded > amount && refunded > (charge.has("amount_captured") ? charge.integer("amount_captured") : 0n))
    throw charge.invalid("amount_refunded", "no more than the charge's amount");
  refuseContradiction(charge, snapshot, refunded);

  const { event, at } = snapshot;
  const restated = event !== undefined && RESTATING_EVENTS.has(event);
  const status = statusOf(charge, snapshot, refunded);
  const fact: StatusFact = {
    kind: "status",
    status,
    currency,
    amount: fromStripeUnits(amount, currency),
    ...statusTimes(charge, snapshot, event !== undefined && !restated),
  };
  if (restated) fact.weight = 0;
  if (status === "canceled" || status === "expired") fact.calledOff = true;
  if (status === "pending") fact.dueBy = fact.at + DEBIT_TIME_MS;
  const facts: Fact[] = [fact];

  // A bank debit enters the balance when it begins and leaves it when it fails, and either may cost a fee.
  const failure = status === "failed" ? charge.optionalObject("failure_balance_transaction") : undefined;
  if (failure) {
    Object.assign(fact, { takesBack: true, at: createdAt(failure) ?? fact.at });
    facts.push(...processingFeeOf(charge, at), ...feesOf(failure, at));
  }

  if (status === "paid") {
    const captured = charge.has("amount_captured") ? charge.integer("amount_captured") : amount;
    if (captured === 0n && amount > 0n) throw charge.invalid("amount_captured", "more than zero in a captured charge");
    if (captured !== amount) fact.received = fromStripeUnits(captured, currency);
    if (charge.flag("captured") && countsRelease(snapshot, amount - captured, captured, refunded))
      fact.released = fromStripeUnits(amount - captured, currency);
    const listed = charge.optionalObject("refunds")?.objects("data") ?? [];
    facts.push(...refundTotal(refunded, currency, listed, snapshot));
    facts.push(...listed.flatMap((refund) => refundFacts(refund, at)));
    facts.push(...processingFeeOf(charge, at));
  }

  const email = charge.optionalText("receipt_email") ?? charge.optionalObject("billing_details")?.optionalText("email");
  facts.push(...detailsOf(charge, snapshot, { email, ...chargeParticulars(charge) }));
  const payment = paymentOf(linkedId(charge, "payment_intent"), id);
  return { payment: { id, ...payment, links: present(linkedId(charge, "invoice")), facts } };
}
