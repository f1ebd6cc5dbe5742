export const CLIENT_ADDRESS_HEADER = "x-quittance-client-ip";

/** Each trusted proxy appends the address that called it; whatever stands before those was written by the caller. */
export function clientAddress(trustedProxies: number, forwardedFor: string, peer: string): string {
  const chain = [...forwardedFor.split(",").filter(Boolean), peer].map((address) => address.trim());
  return chain.at(-1 - trustedProxies) ?? peer;
}
