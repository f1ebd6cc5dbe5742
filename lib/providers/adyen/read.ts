// Money is always a capture here. Automatic capture sends no event, so an authorisation then stands for one, until a
// real capture, a cancellation or a failure says otherwise.
import type { RefundState } from "@/db/formats/words";
import type { PaymentStatus } from "@/db/schema/payments";
import type { DetailFact, PartFact, PaymentNews, StatusFact } from "../contract/facts";
import type { Translation } from "../contract/provider";
import { Fields, fromMinorUnits } from "../toolkit/fields";
import { DISPUTE_EVENTS, disputeStanding, type DisputeEvent } from "./dispute-steps";
import type { Item, Signed } from "./items";
import { adyenDigits } from "./units";

export const ASSUMED_CAPTURE_ID = "automatic";
const CHARGED_BACK = 1;
/** Below every stage at which money moves. */
const NO_MOVE = -1;
const OUTCOMES = { true: true, false: false };

interface Event {
  item: Fields;
  /** With the fields that are not signed. */
  whole: Fields;
  money: { amount: string; currency: string; at: number };
  automatic: boolean;
  /** Only the source's setting says that it is captured. */
  isPresumed: boolean;
}

const status = ({ money }: Event, status: PaymentStatus): StatusFact => ({ kind: "status", status, ...money });

const authorisation = (event: Event): StatusFact => ({
  ...status(event, "authorized"),
  ...(event.isPresumed && { unproven: true }),
});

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

const refundPart = (event: Event, stage: number, state: RefundState): PartFact => ({
  ...part(event, "refund", stage, state === "succeeded"),
  state,
  reason: state === "failed" ? event.whole.optionalText("reason") : undefined,
});

const refund = (stage: number, state: RefundState) => (event: Event) =>
  modification(event, refundPart(event, stage, state));

/** Its own reference finds the payment too, since the void of a refund may name only that. */
const newRefund = (event: Event): PaymentNews => ({
  ...refund(0, "succeeded")(event),
  aliases: [event.item.text("pspReference")],
});

/** `originalReference` is the refund's or its payment's. In the second case the amount tells which refund is meant. */
function voidedRefund(event: Event): PaymentNews {
  const id = event.item.text("originalReference");
  return { id, provisional: true, facts: [{ ...refundPart(event, 1, "canceled"), id, follows: true }] };
}

const DISPUTE_MOVES: Partial<Record<DisputeEvent, [stage: number, moved: boolean]>> = {
  NOTIFICATION_OF_CHARGEBACK: [0, false],
  CHARGEBACK: [CHARGED_BACK, true],
  CHARGEBACK_REVERSED: [2, false],
  SECOND_CHARGEBACK: [3, true],
};

function fraudWarning(event: Event): PaymentNews {
  const { item, whole, money } = event;
  const warning = { id: item.text("pspReference"), reason: whole.optionalText("reason"), at: money.at };
  return { id: paymentIdOf(event), facts: [{ kind: "fraud_warning", ...warning }] };
}

/** Without `originalReference`, `pspReference` is the payment's or the dispute's, as the account is set up. */
const dispute = (code: DisputeEvent) => (event: Event) => {
  const [stage, moved] = DISPUTE_MOVES[code] ?? [NO_MOVE, false];
  const opens = code === "REQUEST_FOR_INFORMATION" || (stage !== NO_MOVE && stage <= CHARGED_BACK);
  const fact: PartFact = { ...part(event, "dispute", stage, moved), ...disputeStanding(code, event.whole) };
  if (!opens) fact.follows = true;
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
  return modification(event, refundPart(event, 0, "succeeded"), ...(event.automatic ? [] : [calledOff]));
}

/** What each event means when its `success` is true. */
export const EVENTS: Record<string, (event: Event) => PaymentNews> = {
  AUTHORISATION: (event) => ({
    id: event.item.text("pspReference"),
    facts: [authorisation(event), ...(event.automatic ? [assumedCapture(event)] : []), ...reference(event, 0)],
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
  REFUND_FAILED: refund(1, "failed"),
  REFUNDED_REVERSED: refund(1, "failed"),
  NOTIFICATION_OF_FRAUD: fraudWarning,
  ...Object.fromEntries(DISPUTE_EVENTS.map((code) => [code, dispute(code)])),
};

/** When Adyen refuses one of these, a customer goes without a refund. */
const asksForRefund = (code: string, automatic: boolean) =>
  code === "REFUND" || code === "REFUND_WITH_DATA" || (code === "CANCEL_OR_REFUND" && automatic);

export function moneyOf(signed: Signed) {
  const stated = new Fields(signed, "amount.");
  const currency = stated.currency();
  return { currency, amount: fromMinorUnits(stated.integer("value"), adyenDigits(currency)) };
}

export function readItem({ signed, whole, capturesAtOnce }: Item, at: number, isAutomatic: boolean): Translation {
  const [automatic, isPresumed] = [isAutomatic || capturesAtOnce, isAutomatic && !capturesAtOnce];
  const item = new Fields(signed);
  const code = item.text("eventCode");
  const read = Object.hasOwn(EVENTS, code) ? EVENTS[code] : undefined;
  if (!read) return { ignored: "This type of event moves no money." };
  const succeeded = item.word("success", OUTCOMES);
  const isRefusedRefund = !succeeded && asksForRefund(code, automatic) && signed.originalReference !== "";
  if (!succeeded && !isRefusedRefund && code !== "AUTHORISATION")
    return { ignored: "Adyen refused this request, so nothing changed." };

  const { amount, currency } = moneyOf(signed);
  if (code === "AUTHORISATION" && amount === "0") return { ignored: "This only checks a card, for no money." };
  const event = { item, whole: new Fields(whole), money: { amount, currency, at }, automatic, isPresumed };
  if (succeeded) return { payment: read(event) };
  if (isRefusedRefund) return { payment: refund(NO_MOVE, "failed")(event) };
  return { payment: { id: item.text("pspReference"), facts: [status(event, "failed"), ...reference(event, 0)] } };
}
