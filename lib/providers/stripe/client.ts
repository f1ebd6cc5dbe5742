import type Stripe from "stripe";
import { SECOND_MS } from "@/lib/kernel/durations";
import type { ApiAccess } from "../contract/records";
import { stripeSettings } from "./settings";

const TIMEOUT_MS = 30 * SECOND_MS;

/** The official SDK, at the API version that it pins. Whoever calls decides about retries. */
export async function stripeClient(
  { baseUrl, key, fetch, settings }: ApiAccess,
  timeoutMs = TIMEOUT_MS,
): Promise<Stripe> {
  // It is large, and many installations never call Stripe.
  const { default: Sdk } = await import("stripe");
  const url = new URL(baseUrl);
  const protocol = url.protocol === "http:" ? "http" : "https";
  return new Sdk(key, {
    host: url.hostname,
    port: url.port || (protocol === "http" ? 80 : 443),
    protocol,
    httpClient: Sdk.createFetchHttpClient(fetch),
    stripeAccount: stripeSettings.parse(settings).account,
    maxNetworkRetries: 0,
    telemetry: false,
    timeout: timeoutMs,
  });
}
