// Checks a message as Standard Webhooks says, with the Web Crypto that every JavaScript runtime has.

export type MessageHeaders = Headers | Record<string, string | string[] | undefined>;

/** A message is not from Quittance, or not as it was sent. Answer it with a 4xx. */
export class MessageError extends Error {
  override name = "MessageError";
}

const TOLERANCE_SECONDS = 5 * 60;

function headerOf(headers: MessageHeaders, name: string): string {
  const value =
    headers instanceof Headers
      ? headers.get(name)
      : Object.entries(headers).find(([given]) => given.toLowerCase() === name)?.[1];
  if (typeof value !== "string" || !value) throw new MessageError(`The header ${name} is missing.`);
  return value;
}

const fromBase64 = (text: string) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

export async function verifyMessage(
  body: string | Uint8Array,
  headers: MessageHeaders,
  secret: string,
): Promise<unknown> {
  if (typeof body !== "string" && !ArrayBuffer.isView(body))
    throw new TypeError("body: must be the request's raw text or bytes, not what was parsed from them");
  if (!/^whsec_[\w+/=]+$/.test(secret)) throw new TypeError("secret: must be the endpoint's, which begins with whsec_");
  const text = typeof body === "string" ? body : new TextDecoder().decode(body);
  const [id, sentAt] = [headerOf(headers, "webhook-id"), headerOf(headers, "webhook-timestamp")];
  if (!(Math.abs(Date.now() / 1000 - Number(sentAt)) <= TOLERANCE_SECONDS))
    throw new MessageError("It was signed more than five minutes from this machine's time.");

  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", fromBase64(secret.slice("whsec_".length)), hmac, false, ["verify"]);
  const signed = new TextEncoder().encode(`${id}.${sentAt}.${text}`);
  for (const [, signature = ""] of headerOf(headers, "webhook-signature").matchAll(/v1,([A-Za-z\d+/]{43}=)/g))
    if (await crypto.subtle.verify(hmac, key, fromBase64(signature), signed)) return JSON.parse(text) as unknown;
  throw new MessageError("No signature fits the body and this secret.");
}
