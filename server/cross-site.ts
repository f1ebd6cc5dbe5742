import type { Incoming } from "./incoming";

const SAFE_METHODS = new Set(["GET", "HEAD", "OPTIONS"]);

/** Whether a browser sent this on behalf of another site. Programs send neither header, and pass. */
export function isCrossSite(publicUrl: string, { method, headers }: Incoming): boolean {
  if (SAFE_METHODS.has(method)) return false;
  const { origin, host, "sec-fetch-site": site } = headers;
  if (site) return site !== "same-origin" && site !== "none";
  // Browsers send Sec-Fetch-Site only to HTTPS and loopback addresses.
  return (
    origin !== undefined && origin !== publicUrl && (publicUrl.startsWith("https:") || origin !== `http://${host}`)
  );
}
