// PayPal signs with a private key, and names in a header where the certificate is.
import { verify, X509Certificate } from "node:crypto";
import { crc32 } from "node:zlib";
import type { Mode } from "@/db/columns";
import { spellTime } from "@/lib/kernel/calendar/days";
import { DAY_MS } from "@/lib/kernel/durations";
import type { Headers } from "@/lib/kernel/http";
import { CallFailed, SubjectRefused, type Proof } from "../contract/calls";
import type { Arrival, Receiver } from "../contract/provider";
import { refusedBy, request } from "../toolkit/call";
import { quote } from "../toolkit/fields";
import { headerBytes, missingHeader } from "../toolkit/signatures";

/** What PayPal's simulator signs for, whoever asks it to. */
export const SIMULATOR_ID = "WEBHOOK_ID";
/** What sample traffic names in place of an address. It brings that certificate along, and none is ever fetched. */
export const SAMPLE_CERTIFICATE = "sample";
export const ALGORITHM = "SHA256withRSA";
export const SIGNERS: Record<Mode, string> = {
  live: "messageverificationcerts.paypal.com",
  test: "messageverificationcerts.sandbox.paypal.com",
};

const LIVE_ORIGINS = ["https://api.paypal.com", "https://api-m.paypal.com"];
const SANDBOX_ORIGINS = ["https://api.sandbox.paypal.com", "https://api-m.sandbox.paypal.com"];
const CERTIFICATE_URL = /^(https?:\/\/[^/]{1,260})\/v1\/notifications\/certs\/CERT-[\w-]{1,100}$/;
const MAX_CERTIFICATE_BYTES = 64 * 1024;
const HEADERS = ["transmission-id", "transmission-time", "transmission-sig", "cert-url"].map(
  (name) => `paypal-${name}`,
);

export const signedText = (headers: Headers, body: Buffer, webhookId: string): Buffer =>
  headerBytes(
    [headers["paypal-transmission-id"], headers["paypal-transmission-time"], webhookId, crc32(body)].join("|"),
  );

/** The address is not signed, so it is all that makes the certificate PayPal's. The simulator uses a live one. */
function checkAddress(url: string, { mode, apiBaseUrl }: Receiver): string | undefined {
  const origin = CERTIFICATE_URL.exec(url)?.[1] ?? "";
  if (LIVE_ORIGINS.includes(origin) || origin === URL.parse(apiBaseUrl ?? "")?.origin) return undefined;
  if (!SANDBOX_ORIGINS.includes(origin))
    return `The certificate's address, ${quote(url)}, is not one of PayPal's. Nothing was fetched from it.`;
  return mode === "live" ? "The request is from PayPal's sandbox, but this is a live source." : undefined;
}

function certificateIn(body: Buffer): X509Certificate | undefined {
  try {
    return new X509Certificate(body);
  } catch {
    return undefined;
  }
}

/** One download serves many requests, and parsing it costs more than checking a signature. */
const parsed = new WeakMap<Buffer, X509Certificate | undefined>();

function checkCertificate(certificate: X509Certificate, receivedAt: Date, mode: Mode): string | undefined {
  const names = mode === "live" ? [SIGNERS.live] : Object.values(SIGNERS);
  // Node gives no subject for a certificate whose subject is empty.
  const subject = (certificate.subject as string | undefined)?.split("\n") ?? [];
  if (!names.some((name) => subject.includes(`CN=${name}`)))
    return `The certificate is not issued to ${SIGNERS[mode]}.`;
  if (certificate.publicKey.asymmetricKeyType !== "rsa") return "The certificate's key is not an RSA key.";
  const [from, to] = [new Date(certificate.validFrom), new Date(certificate.validTo)];
  if (receivedAt >= from && receivedAt <= to) return undefined;
  return `The certificate is valid from ${spellTime(from)} to ${spellTime(to)}, and the request came outside that time.`;
}

/** There is no freshness window: PayPal does not say that a retry, three days later, is signed afresh. */
export function verifyPaypal(arrival: Arrival, webhookId: string, receiver: Receiver): string | undefined {
  const { headers, body, answer } = arrival;
  const missing = HEADERS.find((name) => !headers[name]);
  if (missing) return missingHeader(missing);
  const algorithm = headers["paypal-auth-algo"] ?? ALGORITHM;
  if (algorithm !== ALGORITHM) return `The algorithm is ${quote(algorithm)}, but PayPal signs with ${ALGORITHM}.`;
  const url = headers["paypal-cert-url"] ?? "";
  const misplaced = answer && url === SAMPLE_CERTIFICATE ? undefined : checkAddress(url, receiver);
  if (misplaced || !answer) return misplaced;

  if (!parsed.has(answer.body)) parsed.set(answer.body, certificateIn(answer.body));
  const certificate = parsed.get(answer.body);
  if (!certificate) return "What the certificate's address gave is not a certificate.";
  const unfit = checkCertificate(certificate, arrival.receivedAt, receiver.mode);
  if (unfit) return unfit;
  const signature = Buffer.from(headers["paypal-transmission-sig"] ?? "", "base64");
  const isFor = (id: string) => verify("sha256", signedText(headers, body, id), certificate.publicKey, signature);
  if ((webhookId !== SIMULATOR_ID || receiver.mode === "test") && isFor(webhookId)) return undefined;
  if (isFor(SIMULATOR_ID))
    return `The request is from PayPal's webhook simulator. Only a test source whose webhook id is ${SIMULATOR_ID} takes those.`;
  return "The signature does not match: the request was signed for another webhook id, or was changed after signing.";
}

export const certificateProof: Proof<unknown> = {
  subjectOf: ({ headers }) => headers["paypal-cert-url"] ?? "",
  keepsMs: 7 * DAY_MS,
  async fetch(access, url) {
    // The source's address for the API may have changed since the request was held.
    const misplaced = checkAddress(url, { mode: access.mode, apiBaseUrl: access.baseUrl });
    if (misplaced) return { unknown: misplaced };
    const reply = await request(access, "PayPal", url, { maxBytes: MAX_CERTIFICATE_BYTES });
    if (reply.status === 404) return { unknown: "PayPal has no certificate at this address." };
    if (reply.status === 429) throw refusedBy("PayPal", reply);
    const Failure = reply.status < 500 ? SubjectRefused : CallFailed;
    if (reply.status !== 200) throw new Failure(`PayPal answered ${reply.status} for its certificate.`);
    if (!certificateIn(reply.body)) throw new Failure("What PayPal gave is not a certificate.");
    return { body: reply.body, note: "PayPal gave its certificate." };
  },
};
