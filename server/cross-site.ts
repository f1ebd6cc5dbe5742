const SAFE_METHODS = new Set(["GET", "HEAD", "OPTIONS"]);

/** Whether a browser sent this on behalf of another site. Programs send neither header, and pass. */
export function isCrossSite(publicUrl: string, method: string, header: (name: string) => unknown): boolean {
  if (SAFE_METHODS.has(method)) return false;
  const site = header("sec-fetch-site");
  if (site) return site !== "same-origin" && site !== "none";
  // Browsers send Sec-Fetch-Site only to HTTPS and loopback addresses.
  const origin = header("origin");
  return Boolean(origin) && origin !== publicUrl && origin !== `http://${String(header("host"))}`;
}
