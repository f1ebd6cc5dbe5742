import { isObject, parseExactJson, textOf, type JsonObject } from "../toolkit/json";
import { hmac, MISMATCH, sameSignature } from "../toolkit/signatures";

/** Adyen sends at most six items in one request. */
export const MAX_ITEMS = 100;
/** Each item is stored with the whole body, which could otherwise make 100 MiB of one request. */
const MAX_STORED_MIB = 16;

/** In the order in which they are signed. */
const SIGNED_FIELDS = [
  "pspReference",
  "originalReference",
  "merchantAccountCode",
  "merchantReference",
  "value",
  "currency",
  "eventCode",
  "success",
] as const;

/** All that may decide an amount or whose it is. An absent field is empty. */
export type Signed = Record<(typeof SIGNED_FIELDS)[number], string>;

export interface Item {
  signed: Signed;
  signature: string | undefined;
  eventDate: unknown;
  /** Its payment method has no separate capture. This is not signed, and decides only when signed money is booked. */
  capturesAtOnce: boolean;
  /** All of it, most of which is not signed. */
  whole: JsonObject;
}

export const objectAt = (parent: unknown, name: string): JsonObject =>
  isObject(parent) && isObject(parent[name]) ? parent[name] : {};

const WITHOUT_CAPTURE = /^(?:ideal|blik)$/;

/** `operations` lists what can be done with the payment next. */
const capturesAtOnce = ({ operations, paymentMethod }: JsonObject): boolean =>
  Array.isArray(operations) && operations.length > 0
    ? operations.includes("REFUND") && !operations.includes("CAPTURE")
    : WITHOUT_CAPTURE.test(textOf(paymentMethod) ?? "");

function readItem(wrapper: unknown): Item {
  const item = objectAt(wrapper, "NotificationRequestItem");
  const amount = objectAt(item, "amount");
  const entries = SIGNED_FIELDS.map((name) => {
    const value = name === "value" || name === "currency" ? amount[name] : item[name];
    return [name, typeof value === "string" || typeof value === "boolean" ? String(value) : ""];
  });
  return {
    signed: Object.fromEntries(entries) as Signed,
    signature: textOf(objectAt(item, "additionalData").hmacSignature),
    eventDate: item.eventDate,
    capturesAtOnce: capturesAtOnce(item),
    whole: item,
  };
}

/** A body's items, or none if it is not Adyen's. It stops at one more than `MAX_ITEMS`. */
export function itemsOf(body: Buffer): Item[] {
  const payload = parseExactJson(body);
  const wrappers = isObject(payload) ? payload.notificationItems : undefined;
  return Array.isArray(wrappers) ? wrappers.slice(0, MAX_ITEMS + 1).map(readItem) : [];
}

export const signedText = (signed: Signed): string => SIGNED_FIELDS.map((name) => signed[name]).join(":");

export const adyenSignature = (signed: Signed, secret: string): string =>
  hmac("sha256", Buffer.from(secret, "hex"), [signedText(signed)], "base64");

/**
 * Adyen itself names a delivery by its event code and reference alone. Without `success`, a refusal would hide the
 * success that follows it.
 */
export const deliveryIdOf = ({ eventCode, pspReference, success }: Signed): string =>
  `${eventCode}:${pspReference}:${success}`;

function verifyItem({ signed, signature }: Item, secret: string): string | undefined {
  if (!signature) return "additionalData.hmacSignature is missing. Generate an HMAC key for this webhook at Adyen.";
  // Colons are not escaped, so text could be shifted from one field to the next under the same signature.
  const shifted = SIGNED_FIELDS.find((name) => name !== "merchantReference" && signed[name].includes(":"));
  if (shifted) return `${shifted} holds a colon, which makes the signed text ambiguous.`;
  return sameSignature(signature, adyenSignature(signed, secret)) ? undefined : MISMATCH;
}

export function verifyItems(body: Buffer, secret: string): string | undefined {
  const items = itemsOf(body);
  if (items.length === 0) return "The body is not JSON with notificationItems. Set the webhook's method to JSON.";
  if (items.length > MAX_ITEMS) return `The body holds more than ${MAX_ITEMS} items.`;
  if (items.length * body.length > MAX_STORED_MIB * 1024 * 1024)
    return `The body's size times its ${items.length} items exceeds ${MAX_STORED_MIB} MiB. Send fewer items at a time.`;
  return items.map((item) => verifyItem(item, secret)).find(Boolean);
}
