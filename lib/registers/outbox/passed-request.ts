// The body of a message with the format `provider`: a provider's request, all but its fresh signature.
import { isUtf8 } from "node:buffer";
import type { Headers } from "@/lib/kernel/http";
import type { WireRequest } from "@/lib/providers/contract/sender";
import { isPassable } from "./headers";

export interface PassedRequest extends WireRequest {
  /** The provider's id for the notification. */
  externalId: string;
  /** With these, the one of a source's several keys that signs it is found. */
  receivedAt?: Date;
  currency?: string;
}

interface Packed extends Omit<PassedRequest, "body" | "receivedAt"> {
  receivedAt?: string;
  encoding: "utf8" | "base64";
  body: string;
}

export function passableHeaders(received: Headers, secretHeaders: string[]): Record<string, string> {
  const kept = Object.entries(received).flatMap(([name, value]) =>
    value !== undefined && isPassable(name) && !secretHeaders.includes(name) ? [[name, value] as const] : [],
  );
  return Object.fromEntries(kept);
}

/** Lists read only the start of a message's body, so the id comes first. */
export function pack({ externalId, body, ...rest }: PassedRequest): string {
  const encoding = isUtf8(body) ? "utf8" : "base64";
  return JSON.stringify({ externalId, ...rest, encoding, body: body.toString(encoding) });
}

export function unpack(text: string): PassedRequest {
  const { encoding, body, receivedAt, ...rest } = JSON.parse(text) as Packed;
  return { ...rest, receivedAt: receivedAt ? new Date(receivedAt) : undefined, body: Buffer.from(body, encoding) };
}
