import type { Mapping } from "@/db/formats/mapping/schema";
import { signConfigured } from "./sender";
import { bytesOf, JSON_HEADERS, type Payload, type SimulatedNotification } from "../sampling/notification";
import { standardMessage } from "../standard/samples";

/** Signed as the mapping says that its provider signs, provided that a signature in a field has a stand-in there. */
export function configuredEvent(
  { verify }: Mapping,
  payload: Payload,
  given: Record<string, string> = {},
): SimulatedNotification {
  if (verify.method === "standard") return standardMessage(payload);
  const request = { headers: { ...JSON_HEADERS, ...given }, body: bytesOf(payload) };
  return (secret, now = new Date()) => signConfigured(verify, request, secret, now);
}
