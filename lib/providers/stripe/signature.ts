import type { Arrival } from "../contract/provider";
import { hmac, MISMATCH, missingHeader, sameSignature, staleness, valuesUnder } from "../toolkit/signatures";
import { fromSeconds } from "../toolkit/times";

/** The key is the whole secret as text, prefix included. */
export const stripeSignature = (timestamp: string, body: Buffer, secret: string): string =>
  hmac("sha256", secret, [`${timestamp}.`, body], "hex");

export function verifyStripe(
  { headers, body, receivedAt }: Arrival,
  secret: string,
  toleranceSeconds: number,
): string | undefined {
  const entries = headers["stripe-signature"]?.split(",");
  if (!entries) return missingHeader("stripe-signature");
  const [timestamp = ""] = valuesUnder(entries, "t=");
  const signedAt = fromSeconds(timestamp);
  if (!signedAt) return "The header stripe-signature holds no time.";
  const given = valuesUnder(entries, "v1=");
  if (given.length === 0) return "The header stripe-signature holds no v1 signature.";
  const expected = stripeSignature(timestamp, body, secret);
  if (!given.some((candidate) => sameSignature(candidate, expected))) return MISMATCH;
  // Like Stripe's own library, this minds only a time that is too old.
  return signedAt < receivedAt ? staleness(signedAt, receivedAt, toleranceSeconds) : undefined;
}
