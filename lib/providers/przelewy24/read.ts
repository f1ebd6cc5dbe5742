// Przelewy24's notifications and transactions as facts.
import { wallClockOf } from "@/lib/kernel/calendar/wall-clock";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { currencyDigits } from "@/lib/kernel/money/currencies";
import type { Fact, StatusFact } from "../contract/facts";
import { InvalidData, type StoredNotification, type Translation } from "../contract/provider";
import { statingRisk } from "../toolkit/at-risk";
import { detailFacts } from "../toolkit/details";
import { Fields, fromMinorUnits } from "../toolkit/fields";
import { parseExactJson } from "../toolkit/json";
import type { Przelewy24Settings } from "./settings";

export const DIGITS = 2;
export const TRANSACTION = { unpaid: "0", paid: "1", verified: "2", returned: "3" };
export const REFUND_STATES = {
  pending: { stage: 0, moved: false, state: "pending", status: "pending" },
  completed: { stage: 1, moved: true, state: "succeeded", status: "completed" },
  rejected: { stage: 2, moved: false, state: "failed", status: "rejected" },
} as const;
/** The API numbers them otherwise. */
const NOTIFIED_REFUNDS = { "0": REFUND_STATES.completed, "1": REFUND_STATES.rejected };

/** By then Przelewy24 has sent its notification four times. */
const UNVERIFIED_FOR_MS = 30 * MINUTE_MS;

const warsaw = wallClockOf("Europe/Warsaw");
const LOCAL_TIME = /^(2\d{3})-?(\d\d)-?(\d\d) ?(\d\d):?(\d\d)(?::?(\d\d))?$/;

/** Its times name no zone. They are taken to be Warsaw's, and no amount depends on that. */
export function timeOf(record: Fields, name: string): number | undefined {
  const [, year, month, day, hour, minute, second = "00"] = LOCAL_TIME.exec(record.optionalText(name) ?? "") ?? [];
  const reading = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}Z`);
  return Number.isNaN(reading) ? undefined : warsaw(reading);
}

export const exactFields = (body: Buffer): Fields => Fields.ofBody(body, parseExactJson);

export function moneyOf(record: Fields, name = "amount") {
  const currency = record.currency();
  if (currencyDigits(currency) !== DIGITS)
    throw record.invalid("currency", "one with two decimals, since Przelewy24 does not document the unit of any other");
  return { currency, amount: fromMinorUnits(record.integer(name), DIGITS) };
}

export const customerOf = (transaction: Fields | undefined) => ({
  email: transaction?.optionalText("clientEmail"),
  customerName: transaction?.optionalText("clientName"),
});

const WAITS_FOR = {
  quittance:
    "The customer has paid, but the money is not yours until Przelewy24 has accepted Quittance's call to verify it.",
  shop: "The customer has paid, but the money is not yours until your shop has verified the payment at Przelewy24.",
};

/**
 * A payment that the customer has made: a notification, or a record of one that is not verified. It is only
 * authorized until an answer shows that it is verified.
 */
export function readPayment(
  { body, sentAt, answer }: StoredNotification,
  { verifiedBy }: Przelewy24Settings,
): Translation {
  const payment = exactFields(body);
  function read(): Translation {
    const id = String(payment.integer("orderId"));
    const at = sentAt.getTime();
    const status: StatusFact = { kind: "status", status: "authorized", ...moneyOf(payment), at };
    const answered = answer && exactFields(answer.body);
    const transaction = answered?.optionalObject("transaction")?.optionalObject("data");
    const asked = payment.has("originAmount") ? moneyOf(payment, "originAmount").amount : status.amount;
    const details = detailFacts({
      reference: payment.text("sessionId"),
      ...customerOf(transaction ?? payment),
      metadata: asked === status.amount ? undefined : { originAmount: asked },
      at,
    });
    if (!answered) {
      const ask = { why: WAITS_FOR[verifiedBy], overdueMs: UNVERIFIED_FOR_MS, urgent: true };
      return { payment: { id, facts: [status, ...details] }, ask };
    }
    if (!answered.has("verify") && transaction?.values.status === TRANSACTION.returned)
      throw new InvalidData(
        "Przelewy24 says that this payment was returned, and not whether it had been verified first. Look it up in the panel, or reconcile its day.",
        "A payment was returned before it was seen to be verified.",
      );
    return {
      payment: { id, facts: [{ ...status, status: "paid", at: answer.at.getTime(), createdAt: at }, ...details] },
    };
  }
  return statingRisk(read, () => moneyOf(payment));
}

/** A refund has no id of its own. `requestId` is what the history knows it by. */
export function readRefund({ body, sentAt }: StoredNotification): Translation {
  const refund = exactFields(body);
  function read(): Translation {
    const at = sentAt.getTime();
    const id = refund.optionalText("requestId") ?? refund.text("refundsUuid");
    const facts: Fact[] = [
      { kind: "refund", id, ...moneyOf(refund), ...refund.word("status", NOTIFIED_REFUNDS), at },
      // A payment that is not known here can be looked up only by its session.
      ...detailFacts({ reference: refund.optionalText("sessionId"), at }),
    ];
    return { payment: { id: String(refund.integer("orderId")), facts } };
  }
  return statingRisk(read, () => moneyOf(refund));
}
