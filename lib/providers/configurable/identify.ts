import type { Mapping } from "@/db/formats/mapping/schema";
import { shortHash } from "@/lib/kernel/text";
import type { Arrival, Identity } from "../contract/provider";
import { standardHeaders } from "../standard/signature";
import { canonical } from "../toolkit/json";
import { removeAt, textAt } from "./paths";
import { payloadOf } from "./payload";
import { readTime } from "./time";

/** Escaped, so that ("a:b", "c") and ("a", "b:c") stay apart. */
const joined = (parts: string[]) =>
  parts.length === 1 ? parts[0] : parts.map((part) => part.replace(/[\\:]/g, "\\$&")).join(":");

export function identifyConfigured(
  { verify, delivery }: Mapping,
  { headers, body }: Pick<Arrival, "headers" | "body">,
): Identity {
  const payload = payloadOf({ headers, body });
  const read = (path: string | undefined) => textAt(path, payload, headers);
  const parts = delivery.id.map(read);
  const type = read(delivery.type);
  const sentAt = readTime(read(delivery.time), delivery.timeFormat);
  for (const path of delivery.volatile) removeAt(path, payload);
  const content = payload === undefined ? body : canonical(payload);

  const stated = parts.length > 0 && parts.every((part) => part !== undefined) ? joined(parts) : undefined;
  const standardId = verify.method === "standard" ? standardHeaders(headers).id : undefined;
  // The type may come from a header, and then tells apart messages whose bodies are the same.
  const externalId = stated ?? standardId ?? `content:${shortHash(`${type}:${shortHash(content)}`)}`;
  return { externalId, type, sentAt, content };
}
