// Mollie's objects as facts. Webhooks, fetches and pulls all give the same objects.
import { toMicros } from "@/db/micros";
import type { PaymentStatus } from "@/db/schema/payments";
import { currencyDigits } from "@/lib/kernel/money/currencies";
import type { BalanceMovement, Fact, PartFact, StatusFact } from "../contract/facts";
import type { Translation } from "../contract/provider";
import { statingRisk } from "../toolkit/at-risk";
import { detailFacts, textValues } from "../toolkit/details";
import type { Fields } from "../toolkit/fields";
import { fromIso } from "../toolkit/times";
import type { MollieSettings } from "./settings";

const STATUSES: Record<string, PaymentStatus> = {
  open: "pending",
  pending: "pending",
  authorized: "authorized",
  paid: "paid",
  canceled: "canceled",
  expired: "expired",
  failed: "failed",
};

export const REFUNDED_STAGE = 3;
/** Until it is processing a refund can be called off, and Mollie tells nobody of that. So its money counts from then. */
const REFUNDS = {
  queued: { stage: 0, moved: false, state: "pending" },
  pending: { stage: 1, moved: false, state: "pending" },
  processing: { stage: 2, moved: true, state: "pending" },
  refunded: { stage: REFUNDED_STAGE, moved: true, state: "succeeded" },
  failed: { stage: 4, moved: false, state: "failed" },
  canceled: { stage: 4, moved: false, state: "canceled" },
} as const;

const CAPTURES = {
  pending: { stage: 0, moved: false },
  succeeded: { stage: 1, moved: true },
  failed: { stage: 2, moved: false },
};

const PAYOUTS = {
  requested: "pending",
  initiated: "in_transit",
  "processing-at-bank": "in_transit",
  completed: "paid",
  failed: "failed",
  canceled: "canceled",
} as const;

const METHODS: Record<string, string> = { creditcard: "card", banktransfer: "bank_transfer" };

export const timeOf = (object: Fields, name: string): number | undefined => fromIso(object.values[name])?.getTime();

export function moneyOf(object: Fields, name = "amount") {
  const money = object.object(name);
  const currency = money.currency();
  return { currency, amount: money.decimal("value", currencyDigits(currency)) };
}

export const isAboveZero = (object: Fields, name: string): boolean =>
  object.has(name) && toMicros(moneyOf(object, name).amount) > 0n;

/** `at` is when Mollie said so. */
export function refundFact(refund: Fields, at: number): PartFact {
  const { stage, moved, state } = refund.word("status", REFUNDS);
  const [id, status, createdAt] = [refund.text("id"), refund.text("status"), timeOf(refund, "createdAt")];
  return { kind: "refund", id, ...moneyOf(refund), stage, moved, state, status, at, createdAt };
}

/** A chargeback has no status and no deadline: it is money that has gone, until it is reversed. */
export function chargebackFact(chargeback: Fields, saidAt: number): PartFact {
  const isReversed = chargeback.has("reversedAt");
  const createdAt = timeOf(chargeback, "createdAt");
  const reason = chargeback.optionalObject("reason");
  return {
    kind: "dispute",
    id: chargeback.text("id"),
    ...moneyOf(chargeback),
    stage: Number(isReversed),
    moved: !isReversed,
    state: isReversed ? "won" : "withheld",
    status: isReversed ? "reversed" : "received",
    reason: reason?.optionalText("description") ?? reason?.optionalText("code"),
    at: (isReversed ? timeOf(chargeback, "reversedAt") : createdAt) ?? saidAt,
    createdAt,
  };
}

/** Captures had no status at first, and were then listed only once they had succeeded. */
export function captureFact(capture: Fields, at: number): PartFact {
  const { stage, moved } = capture.has("status") ? capture.word("status", CAPTURES) : CAPTURES.succeeded;
  const [id, status, createdAt] = [capture.text("id"), capture.optionalText("status"), timeOf(capture, "createdAt")];
  return { kind: "capture", id, ...moneyOf(capture), stage, moved, status, at, createdAt };
}

function statusFact(payment: Fields, asOf: number): StatusFact {
  const status = payment.word("status", STATUSES);
  const { currency, amount } = moneyOf(payment);
  const createdAt = timeOf(payment, "createdAt");
  const captured = status === "paid" && isAboveZero(payment, "amountCaptured") && moneyOf(payment, "amountCaptured");
  if (captured && captured.currency !== currency) throw payment.invalid("amountCaptured", "in the payment's currency");
  return {
    kind: "status",
    status,
    currency,
    amount,
    received: captured ? captured.amount : undefined,
    at: timeOf(payment, `${status}At`) ?? (status === "pending" ? createdAt : undefined) ?? asOf,
    asOf,
    createdAt,
    dueBy: status === "authorized" ? timeOf(payment, "captureBefore") : undefined,
  };
}

function details(payment: Fields, at: number, settings: MollieSettings): Fact[] {
  const [billing, method] = [payment.optionalObject("billingAddress"), payment.optionalText("method")];
  const paidWith = payment.optionalObject("details");
  const metadata = textValues(payment.values.metadata);
  const inMetadata = (key: string) => (metadata && Object.hasOwn(metadata, key) && metadata[key]) || undefined;
  const named = inMetadata(settings.referenceKey);
  const billedName = [billing?.optionalText("givenName"), billing?.optionalText("familyName")].join(" ").trim();
  const [code, message] = [paidWith?.optionalText("failureReason"), paidWith?.optionalText("failureMessage")];
  const failed = payment.values.status === "failed" && (code ?? message) !== undefined;
  return detailFacts({
    reference: named ?? (settings.descriptionIsReference ? payment.optionalText("description") : undefined),
    referenceRank: named ? undefined : 1,
    wallet: inMetadata(settings.walletKey),
    email: billing?.optionalText("email") ?? payment.optionalText("billingEmail"),
    customerName: billedName || (paidWith?.optionalText("consumerName") ?? paidWith?.optionalText("cardHolder")),
    customerId: payment.optionalText("customerId"),
    metadata,
    method:
      method === undefined
        ? undefined
        : {
            type: Object.hasOwn(METHODS, method) ? (METHODS[method] ?? method) : method,
            brand: paidWith?.optionalText("cardLabel")?.toLowerCase(),
            last4: paidWith?.optionalText("cardNumber")?.slice(-4),
          },
    failure: failed ? { code, message, tryId: payment.text("id") } : undefined,
    at: (failed ? timeOf(payment, "failedAt") : undefined) ?? at,
  });
}

export const modeOf = (object: Fields) =>
  object.has("mode") ? object.word("mode", { live: "live", test: "test" } as const) : undefined;

/** A payment that is refunded or charged back stays `paid`. Those are parts of it, and come as `parts`. */
export function readPayment(payment: Fields, at: number, settings: MollieSettings, parts: () => Fact[] = () => []) {
  return statingRisk(
    () => {
      const facts = [statusFact(payment, at), ...details(payment, at, settings), ...parts()];
      return { mode: modeOf(payment), payment: { id: payment.text("id"), facts } };
    },
    () => moneyOf(payment),
  );
}

export const readPart = (part: Fields, read: (part: Fields, at: number) => PartFact, at: number): Translation =>
  statingRisk(
    () => ({ mode: modeOf(part), payment: { id: part.text("paymentId"), facts: [read(part, at)] } }),
    () => moneyOf(part),
  );

/** One that failed or was called off has taken nothing from the balance. */
export function payoutMovement(payout: Fields, asOf: number): BalanceMovement {
  const status = payout.word("status", PAYOUTS);
  const { currency, amount } = moneyOf(payout);
  const ended = status === "failed" || status === "canceled";
  const reason = payout.optionalObject("statusReason");
  return {
    id: payout.text("id"),
    kind: "payout",
    amount: ended ? "0" : amount,
    currency,
    at: timeOf(payout, "createdAt") ?? asOf,
    asOf,
    memo: payout.optionalText("description"),
    payout: {
      status,
      failureReason: ended ? (reason?.optionalText("message") ?? reason?.optionalText("code")) : undefined,
    },
  };
}
