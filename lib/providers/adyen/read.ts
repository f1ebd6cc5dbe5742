// Money is always a capture here. Automatic capture sends no event, so an authorisation then stands for one, until a
// real capture, a cancellation or a failure says otherwise.
import type { PaymentStatus } from "@/db/schema/payments";
import type { DetailFact, PartFact, PaymentNews, StatusFact } from "../contract/facts";
import type { Translation } from "../contract/provider";
import { Fields, fromMinorUnits } from "../toolkit/fields";
import type { Signed } from "./items";
import { adyenDigits } from "./units";

const ASSUMED_CAPTURE_ID = "automatic";
const CHARGED_BACK = 1;
const OUTCOMES = { true: true, false: false };

interface Event {
  item: Fields;
  money: { amount: string; currency: string; at: number };
  automatic: boolean;
}

const status = ({ money }: Event, status: PaymentStatus): StatusFact => ({ kind: "status", status, ...money });

const part = ({ item, money }: Event, kind: PartFact["kind"], stage: number, moved: boolean): PartFact => ({
  kind,
  id: item.text("pspReference"),
  ...money,
  stage,
  moved,
  status: item.text("eventCode"),
});

const assumedCapture = (event: Event): PartFact => ({ ...part(event, "capture", 0, true), id: ASSUMED_CAPTURE_ID });

/** Stated under manual capture too, for payments that were booked before the setting changed. */
const noAssumedCapture = (event: Event): PartFact => ({
  ...assumedCapture(event),
  amount: "0",
  stage: 1,
  moved: false,
});

/** A modification may have a reference of its own, so the authorisation's comes first. */
function reference({ item, money }: Event, referenceRank: number): DetailFact[] {
  const text = item.optionalText("merchantReference");
  return text ? [{ kind: "detail", reference: text, referenceRank, at: money.at }] : [];
}

const modification = ({ item }: Event, ...facts: PaymentNews["facts"]): PaymentNews => ({
  id: item.text("originalReference"),
  facts,
});

const paymentIdOf = ({ item }: Event) => item.optionalText("originalReference") ?? item.text("pspReference");

const ending = (word: PaymentStatus) => (event: Event) => ({
  id: paymentIdOf(event),
  facts: [status(event, word), noAssumedCapture(event), ...reference(event, 1)],
});

const refund = (stage: number, moved: boolean) => (event: Event) =>
  modification(event, part(event, "refund", stage, moved));

/** Its own reference finds the payment too, since the void of a refund may name only that. */
const newRefund = (event: Event): PaymentNews => ({
  ...refund(0, true)(event),
  aliases: [event.item.text("pspReference")],
});

/** `originalReference` is the refund's or its payment's. In the second case the amount tells which refund is meant. */
function voidedRefund(event: Event): PaymentNews {
  const id = event.item.text("originalReference");
  return { id, provisional: true, facts: [{ ...part(event, "refund", 1, false), id, follows: true }] };
}

/** Without `originalReference`, `pspReference` is the payment's or the dispute's, as the account is set up. */
const dispute = (stage: number, moved: boolean) => (event: Event) => {
  const fact: PartFact = { ...part(event, "dispute", stage, moved), ...(stage > CHARGED_BACK && { follows: true }) };
  const id = paymentIdOf(event);
  return id === fact.id
    ? { id, provisional: true, facts: [{ ...fact, id: "" }] }
    : { id, aliases: [fact.id], facts: [fact] };
};

/**
 * Only an unsigned field says whether this event was a cancellation or a refund. It is a refund if, and only if, there
 * was a capture.
 */
function cancelOrRefund(event: Event): PaymentNews {
  const calledOff: StatusFact = { ...status(event, "canceled"), calledOff: true };
  return modification(event, part(event, "refund", 0, true), ...(event.automatic ? [] : [calledOff]));
}

/** What each event means when its `success` is true. */
export const EVENTS: Record<string, (event: Event) => PaymentNews> = {
  AUTHORISATION: (event) => ({
    id: event.item.text("pspReference"),
    facts: [status(event, "authorized"), ...(event.automatic ? [assumedCapture(event)] : []), ...reference(event, 0)],
  }),
  AUTHORISATION_ADJUSTMENT: (event) => modification(event, status(event, "authorized")),
  CAPTURE: (event) =>
    modification(
      event,
      { ...status(event, "authorized"), weight: 0 },
      part(event, "capture", 0, true),
      noAssumedCapture(event),
      ...reference(event, 1),
    ),
  CAPTURE_FAILED: (event) => modification(event, part(event, "capture", 1, false), noAssumedCapture(event)),
  CANCELLATION: ending("canceled"),
  TECHNICAL_CANCEL: ending("canceled"),
  EXPIRE: ending("expired"),
  OFFER_CLOSED: (event) => ({ id: paymentIdOf(event), facts: [status(event, "expired"), ...reference(event, 1)] }),
  CANCEL_OR_REFUND: cancelOrRefund,
  REFUND: newRefund,
  REFUND_WITH_DATA: newRefund,
  VOID_PENDING_REFUND: voidedRefund,
  REFUND_FAILED: refund(1, false),
  REFUNDED_REVERSED: refund(1, false),
  NOTIFICATION_OF_CHARGEBACK: dispute(0, false),
  CHARGEBACK: dispute(CHARGED_BACK, true),
  CHARGEBACK_REVERSED: dispute(2, false),
  SECOND_CHARGEBACK: dispute(3, true),
};

export function moneyOf(signed: Signed) {
  const stated = new Fields(signed, "amount.");
  const currency = stated.currency();
  return { currency, amount: fromMinorUnits(stated.integer("value"), adyenDigits(currency)) };
}

export function readItem(signed: Signed, at: number, automatic: boolean): Translation {
  const item = new Fields(signed);
  const code = item.text("eventCode");
  const read = Object.hasOwn(EVENTS, code) ? EVENTS[code] : undefined;
  if (!read) return { ignored: "This type of event moves no money." };
  const succeeded = item.word("success", OUTCOMES);
  if (!succeeded && code !== "AUTHORISATION") return { ignored: "Adyen refused this request, so nothing changed." };

  const { amount, currency } = moneyOf(signed);
  if (code === "AUTHORISATION" && amount === "0") return { ignored: "This only checks a card, for no money." };
  const event = { item, money: { amount, currency, at }, automatic };
  if (succeeded) return { payment: read(event) };
  return { payment: { id: item.text("pspReference"), facts: [status(event, "failed"), ...reference(event, 0)] } };
}
