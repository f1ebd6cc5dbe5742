import type { Mapping } from "@/db/formats/mapping/schema";
import { alternativesOf, HEADER, readsHeader } from "@/db/formats/mapping/syntax";
import type { Verification } from "@/db/formats/mapping/verification";
import type { HandlerReply, WireRequest } from "../contract/sender";
import { signStandard } from "../standard/sender";
import { secondsOf } from "../toolkit/times";
import { textAt } from "./paths";
import { configuredSignature, signableOf, statedSignatures, verifyConfigured, type SharedSigning } from "./verify";

const USUAL_BODY = "OK";

const timestampOf = ({ timestampFormat }: SharedSigning, now: Date): string =>
  timestampFormat === "iso" ? now.toISOString() : String(timestampFormat === "seconds" ? secondsOf(now) : +now);

/** The header that a path reads in this request, or undefined if it reads the body. */
function headerAt(path: string, request: WireRequest): string | undefined {
  const paths = alternativesOf(path);
  const payload = signableOf(request).payload();
  const [used = ""] = [...paths.filter((one) => textAt(one, payload, request.headers) !== undefined), ...paths];
  return readsHeader(used) ? used.slice(HEADER.length).toLowerCase() : undefined;
}

/** A signature in a field is replaced where it stands, however the body escapes it, so that nothing else changes. */
function replacedIn(body: Buffer, stale: string, fresh: string): Buffer {
  const spellings = [(text: string) => text, (text: string) => text.replaceAll("/", "\\/"), encodeURIComponent];
  const text = body.toString("latin1");
  const spell = spellings.findLast((one) => text.includes(one(stale)) && one(stale) !== stale);
  const isForm = !/^\s*[{[]/.test(text);
  const [from, to] = spell ? [spell(stale), spell(fresh)] : [stale, isForm ? encodeURIComponent(fresh) : fresh];
  return Buffer.from(text.replaceAll(from, to), "latin1");
}

function signShared(verify: SharedSigning, request: WireRequest, secret: string, now: Date): WireRequest {
  const stated = statedSignatures(verify, signableOf(request));
  const old = typeof stated === "string" ? undefined : stated;
  const signatureHeader = headerAt(verify.signature, request);
  const timeHeader = verify.timestamp && headerAt(verify.timestamp, request);
  // A time that stands in the body is left as it is, with the rest of the provider's bytes.
  const timestamp = timeHeader ? timestampOf(verify, now) : old?.timestamp;
  const headers = { ...request.headers };
  if (timeHeader) headers[timeHeader] = verify.timestampPrefix + timestamp;
  const signature = configuredSignature(verify, signableOf({ ...request, headers }), secret, timestamp);
  if (signatureHeader) {
    const before = signatureHeader === timeHeader ? headers[timeHeader] + verify.separator : "";
    return { headers: { ...headers, [signatureHeader]: before + verify.prefix + signature }, body: request.body };
  }
  const [stale] = old?.signatures ?? [];
  const holds = verifyConfigured(verify, { headers, body: request.body, receivedAt: now }, secret) === undefined;
  return { headers, body: stale && !holds ? replacedIn(request.body, stale, signature) : request.body };
}

export function signConfigured(verify: Verification, request: WireRequest, secret: string, now: Date): WireRequest {
  if (verify.method === "standard") return signStandard(request, secret, now);
  if (verify.method === "hmac" || verify.method === "hash") return signShared(verify, request, secret, now);
  // Only the provider has the private key, so its own signature is passed on.
  if (verify.method === "public_key" || verify.method === "none") return request;
  if (verify.method === "basic")
    return {
      ...request,
      headers: { ...request.headers, authorization: `Basic ${Buffer.from(secret).toString("base64")}` },
    };
  return { ...request, headers: { ...request.headers, [verify.header]: verify.prefix + secret } };
}

/** A mapping that asks for a body of its own does so because the provider insists on it. */
export function unmetConfiguredRule({ status, body }: Mapping["acknowledge"], reply: HandlerReply): string | undefined {
  if (body === USUAL_BODY || body === "") return undefined;
  const compact = (text: string) => text.replace(/\s/g, "");
  if (reply.status === status && compact(reply.body) === compact(body)) return undefined;
  return `${status} with the body ${body} acknowledges`;
}
