import { adyenSignature } from "./items";
import { bytesOf, JSON_HEADERS, type SimulatedNotification } from "../sampling/notification";

interface Options {
  /** The payment that a modification or a dispute is about. */
  originalReference?: string;
  merchantReference?: string;
  merchantAccountCode?: string;
  currency?: string;
  success?: boolean;
  at?: Date;
  reason?: string;
  additionalData?: Record<string, string>;
}

export interface AdyenItem extends Options {
  eventCode: string;
  pspReference: string;
  /** In Adyen's minor units. */
  value: number | string;
}

function signItem({ value, currency = "EUR", success = true, at, ...given }: AdyenItem, secret: string, now: Date) {
  const fields = { merchantAccountCode: "SampleShop", merchantReference: "", ...given, success: String(success) };
  const signed = { ...fields, originalReference: given.originalReference ?? "", value: String(value), currency };
  return {
    NotificationRequestItem: {
      ...fields,
      amount: { currency, value },
      eventDate: (at ?? now).toISOString(),
      paymentMethod: "visa",
      reason: given.reason ?? "",
      additionalData: { ...given.additionalData, hmacSignature: adyenSignature(signed, secret) },
    },
  };
}

/** Several items in one request. */
export const adyenBatch =
  (items: AdyenItem[], live = true): SimulatedNotification =>
  (secret, now = new Date()) => ({
    headers: JSON_HEADERS,
    body: bytesOf({ live: String(live), notificationItems: items.map((item) => signItem(item, secret, now)) }),
  });

export const adyenEvent = (
  eventCode: string,
  pspReference: string,
  value: number | string,
  options?: Options,
): SimulatedNotification => adyenBatch([{ eventCode, pspReference, value, ...options }]);
