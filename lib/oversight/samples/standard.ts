import { standardSignature } from "@/lib/providers/standard/signature";
import { bytesOf, JSON_HEADERS, randomHex, secondsOf, type Payload, type SimulatedNotification } from "./notification";

export function standardMessage(
  payload: Payload,
  { id = `msg_${randomHex(24)}`, prefix = "webhook" } = {},
): SimulatedNotification {
  const body = bytesOf(payload);
  return (secret, now = new Date()) => {
    const timestamp = String(secondsOf(now));
    const headers = {
      ...JSON_HEADERS,
      [`${prefix}-id`]: id,
      [`${prefix}-timestamp`]: timestamp,
      [`${prefix}-signature`]: `v1,${standardSignature(id, timestamp, body, secret)}`,
    };
    return { headers, body };
  };
}
