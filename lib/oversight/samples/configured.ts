import type { HmacVerification, Mapping } from "@/db/formats/mapping/schema";
import { configuredSignature, signableOf } from "@/lib/providers/configurable/verify";
import { bytesOf, JSON_HEADERS, secondsOf, type Payload, type SimulatedNotification } from "./notification";
import { standardMessage } from "./standard";

function timestampOf({ timestampFormat }: HmacVerification, now: Date): string {
  return timestampFormat === "iso"
    ? now.toISOString()
    : String(timestampFormat === "seconds" ? secondsOf(now) : now.getTime());
}

/** Signed as the mapping says that its provider signs, provided that the signature travels in a header. */
export function configuredEvent(
  { verify }: Mapping,
  payload: Payload,
  given: Record<string, string> = {},
): SimulatedNotification {
  if (verify.method === "standard") return standardMessage(payload);
  const body = bytesOf(payload);
  return (secret, now = new Date()) => {
    const headers: Record<string, string> = { ...JSON_HEADERS, ...given };
    if (verify.method === "token") return { headers: { ...headers, [verify.header]: verify.prefix + secret }, body };
    const append = (path: string, entry: string) => {
      const name = path.replace(/^header:/, "").toLowerCase();
      headers[name] = headers[name] ? headers[name] + verify.separator + entry : entry;
    };
    const timestamp = timestampOf(verify, now);
    if (verify.timestamp) append(verify.timestamp, verify.timestampPrefix + timestamp);
    append(
      verify.signature,
      verify.prefix + configuredSignature(verify, signableOf({ headers, body }), secret, timestamp),
    );
    return { headers, body };
  };
}
