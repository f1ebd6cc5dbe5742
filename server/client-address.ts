import type { Headers } from "@/lib/kernel/http";

/**
 * Overwrites the header that sign-in is throttled by. Each trusted proxy appends to X-Forwarded-For the address that
 * called it; whatever stands before those was written by the caller.
 */
export function stampClientAddress(headers: Headers, trustedProxies: number, peer = "127.0.0.1"): void {
  const chain = [...(headers["x-forwarded-for"]?.split(",") ?? []), peer];
  headers["x-quittance-client-ip"] = chain.at(-1 - trustedProxies)?.trim() ?? peer;
}
