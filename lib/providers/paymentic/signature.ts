import type { Headers } from "@/lib/kernel/http";
import type { Arrival } from "../contract/provider";
import { headerBytes, hmac, MISMATCH, missingHeader, sameSignature } from "../toolkit/signatures";

const SIGNED_HEADERS = ["x-paymentic-event", "x-paymentic-notification-id", "x-paymentic-time"];
const VERSION = /Paymentic\/(\d+\.\d+)/;
/** What Paymentic's own SDK assumes when the User-Agent names no version. */
export const USUAL_VERSION = "1.2";

export function paymenticSignature(headers: Headers, body: Buffer, secret: string): string {
  const [event, id, time] = SIGNED_HEADERS.map((name) => headers[name]);
  const version = VERSION.exec(headers["user-agent"] ?? "")?.[1] ?? USUAL_VERSION;
  return hmac("sha512", secret, [headerBytes(`${event}|${version}|`), body, headerBytes(`|${id}|${time}`)], "base64");
}

/** There is no freshness window: a retry may carry the time of the first attempt, sixteen hours earlier. */
export function verifyPaymentic({ headers, body }: Arrival, secret: string): string | undefined {
  const signature = headers["x-paymentic-signature"];
  if (!signature) return missingHeader("x-paymentic-signature");
  const missing = SIGNED_HEADERS.find((name) => !headers[name]);
  if (missing) return missingHeader(missing);
  if (sameSignature(signature, paymenticSignature(headers, body, secret))) return undefined;
  return VERSION.test(headers["user-agent"] ?? "")
    ? MISMATCH
    : `${MISMATCH} The User-Agent, whose version is signed, is not Paymentic's: a proxy may have replaced it.`;
}
