import { randomUUID } from "node:crypto";
import {
  bytesOf,
  JSON_HEADERS,
  onFirstSend,
  randomHex,
  type Payload,
  type SimulatedNotification,
} from "../sampling/notification";
import { sampleCertificate, signAsSample } from "./sample-certificate";
import { ALGORITHM, SAMPLE_CERTIFICATE, signedText } from "./signature";

export const newPaypalId = (hex = randomHex): string => hex(17).toUpperCase();

/** A retry has the same transmission id. */
export function paypalSigned(payload: Payload, transmissionId: string = randomUUID()): SimulatedNotification {
  const body = bytesOf(payload);
  return (webhookId, now = new Date()) => {
    const headers = {
      ...JSON_HEADERS,
      "paypal-transmission-id": transmissionId,
      "paypal-transmission-time": `${now.toISOString().slice(0, 19)}Z`,
      "paypal-cert-url": SAMPLE_CERTIFICATE,
      "paypal-auth-algo": ALGORITHM,
    };
    const signature = signAsSample(signedText(headers, body, webhookId)).toString("base64");
    return { headers: { ...headers, "paypal-transmission-sig": signature }, body, answer: sampleCertificate() };
  };
}

export function paypalEvent(
  type: string,
  resource: object,
  { id = randomHex(32), at }: { id?: string; at?: Date } = {},
): SimulatedNotification {
  return onFirstSend((now) => {
    const event = {
      id: `WH-${id.toUpperCase()}`,
      event_version: "1.0",
      create_time: at ?? now,
      event_type: type,
      resource,
    };
    return paypalSigned(event, id);
  });
}
