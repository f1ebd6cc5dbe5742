import { randomBytes } from "node:crypto";
import type { Samples, Traffic } from "../sampling/teller";
import { signStandard } from "./sender";
import { bytesOf, JSON_HEADERS, randomHex, type Payload, type SimulatedNotification } from "../sampling/notification";

export function standardMessage(
  payload: Payload,
  { id = `msg_${randomHex(24)}`, prefix = "webhook" } = {},
): SimulatedNotification {
  const request = { headers: { ...JSON_HEADERS, [`${prefix}-id`]: id }, body: bytesOf(payload) };
  return (secret, now = new Date()) => signStandard(request, secret, now);
}

/** Two messages and a repeat. A Standard Webhooks source books nothing, so none is a payment. */
function standardTraffic(now: Date): Traffic {
  const message = (type: string) =>
    standardMessage({ type, timestamp: now.toISOString(), data: { id: randomHex(12) } });
  const created = message("sample.created");
  return { payments: 0, notifications: [created, message("sample.updated"), created] };
}

export const standardSamples: Samples<unknown> = {
  traffic: standardTraffic,
  newSecret: () => `whsec_${randomBytes(24).toString("base64")}`,
};
