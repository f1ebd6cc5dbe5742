import { parse, stringify } from "lossless-json";
import type { PaymentStatus } from "@/db/schema/payments";
import { storableId } from "@/lib/kernel/text";
import type { Missed, Sender, WireRequest } from "../contract/sender";
import { inMinorUnits, jsonRequest } from "../toolkit/composing";
import { anySuccess } from "../toolkit/replies";
import { adyenSignature, deliveryIdOf, itemsOf, objectAt } from "./items";
import { ASSUMED_CAPTURE_ID } from "./read";
import { adyenDigits } from "./units";

interface Settings {
  capture: "automatic" | "manual";
  merchantAccount?: string;
}

/** For a body that `itemsOf` has read. Numbers stay as they were written. */
function withItems(body: Buffer, change: (wrappers: object[]) => object[]): Buffer {
  const payload = parse(new TextDecoder().decode(body)) as { notificationItems: object[] };
  return Buffer.from(stringify({ ...payload, notificationItems: change(payload.notificationItems) }) ?? "");
}

function withSignature(wrapper: object, hmacSignature: string | undefined): object {
  const item = objectAt(wrapper, "NotificationRequestItem");
  const additionalData = { ...objectAt(item, "additionalData"), hmacSignature };
  return { ...wrapper, NotificationRequestItem: { ...item, additionalData } };
}

/** No time is signed, so under the key that Adyen used the bytes stay as they came. */
function sign({ headers, body }: WireRequest, secret: string): WireRequest {
  const items = itemsOf(body);
  const signatures = items.map(({ signed }) => adyenSignature(signed, secret));
  if (items.every(({ signature }, index) => signature === signatures[index])) return { headers, body };
  return { headers, body: withItems(body, (all) => all.map((one, index) => withSignature(one, signatures[index]))) };
}

function alone(body: Buffer, externalId: string): Buffer {
  const items = itemsOf(body);
  const index = items.findIndex(({ signed }) => storableId(deliveryIdOf(signed)) === externalId);
  return items.length === 1 || index < 0 ? body : withItems(body, (all) => all.slice(index, index + 1));
}

const STATUS_CODES: Partial<Record<PaymentStatus, string>> = { canceled: "CANCELLATION", expired: "EXPIRE" };
const PART_CODES: Record<string, [moved: string, undone: string]> = {
  capture: ["CAPTURE", "CAPTURE_FAILED"],
  refund: ["REFUND", "REFUND_FAILED"],
  dispute: ["CHARGEBACK", "CHARGEBACK_REVERSED"],
};

function headOf({ payment: { externalId }, change }: Missed, { capture }: Settings) {
  const authorisation = { eventCode: "AUTHORISATION", pspReference: externalId, success: "true" };
  const modification = (eventCode: string | undefined, pspReference: string) =>
    eventCode ? { eventCode, pspReference, originalReference: externalId, success: "true" } : undefined;
  if (change.kind === "status") {
    if (change.status === "paid" || change.status === "authorized") return authorisation;
    if (change.status === "failed") return { ...authorisation, success: "false" };
    return modification(STATUS_CODES[change.status], externalId);
  }
  // An automatic capture has no event of its own.
  if (change.kind === "capture" && change.moved && capture === "automatic") return authorisation;
  const id = change.id && change.id !== ASSUMED_CAPTURE_ID ? change.id : externalId;
  return modification(PART_CODES[change.kind]?.[change.moved ? 0 : 1], id);
}

function compose(missed: Missed, settings: Settings): WireRequest[] {
  const head = headOf(missed, settings);
  if (!head) return [];
  const { mode, payment, change } = missed;
  const currency = change.currency ?? payment.currency;
  const item = {
    amount: { currency, value: inMinorUnits(change.amount, adyenDigits(currency)) },
    ...head,
    eventDate: new Date(change.at).toISOString(),
    merchantAccountCode: settings.merchantAccount ?? "",
    merchantReference: payment.reference ?? "",
    reason: "",
  };
  return [jsonRequest({ live: String(mode === "live"), notificationItems: [{ NotificationRequestItem: item }] })];
}

export const adyenSender: Sender<Settings> = { sign, unmetRule: anySuccess, compose, alone };
